package linux

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"gosalt/internal/host"
)

// dnsTimeout bounds one question, with its retries.
const dnsTimeout = 15 * time.Second

func (*Host) LookupDNS(ctx context.Context, question host.Question) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, dnsTimeout)
	defer cancel()
	records, err := ask(ctx, resolverAt(question.Server), question)
	var lookup *net.DNSError
	var family *net.AddrError
	if errors.As(err, &lookup) && lookup.IsNotFound || errors.As(err, &family) {
		return nil, nil
	}
	if lookup != nil && question.Server != "" {
		lookup.Server = question.Server
	}
	return records, err
}

func resolverAt(server string) *net.Resolver {
	if server == "" {
		return net.DefaultResolver
	}
	if _, _, err := net.SplitHostPort(server); err != nil {
		server = net.JoinHostPort(server, "53")
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server)
	}}
}

func ask(ctx context.Context, resolver *net.Resolver, question host.Question) ([]string, error) {
	switch question.Type {
	case "A", "AAAA":
		network := "ip6"
		if question.Type == "A" {
			network = "ip4"
		}
		addresses, err := resolver.LookupNetIP(ctx, network, question.Name)
		records := make([]string, len(addresses))
		for i, address := range addresses {
			records[i] = address.Unmap().String()
		}
		return records, err
	case "CNAME":
		name, err := resolver.LookupCNAME(ctx, question.Name)
		return []string{name}, err
	case "PTR":
		return resolver.LookupAddr(ctx, question.Name)
	}
	return nil, fmt.Errorf("unknown record type %q", question.Type)
}
