package network

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type Connect struct {
	Host     string        `salt:"host,required" doc:"A name or an address."`
	Port     string        `salt:"port,required" doc:"A number, or a service's name."`
	Protocol string        `salt:"proto" default:"tcp" doc:"tcp, or udp, which needs an answer to a datagram."`
	Timeout  time.Duration `salt:"timeout" default:"5" doc:"Seconds to wait."`
	Family   string        `salt:"family" doc:"ipv4 or ipv6; by default either."`
}

func (c *Connect) Validate() error {
	if c.Protocol != "tcp" && c.Protocol != "udp" {
		return fmt.Errorf("proto must be tcp or udp, not %q", c.Protocol)
	}
	if !slices.Contains([]string{"", "ipv4", "ipv6"}, c.Family) {
		return fmt.Errorf("family must be ipv4 or ipv6, not %q", c.Family)
	}
	return nil
}

func (c *Connect) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	port, err := strconv.ParseUint(Port(env, c.Port), 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not a port", c.Port)
	}
	answer := func(result bool, what string) value.Value {
		comment := fmt.Sprintf("%s on %s port %s", what, c.Protocol, c.Port)
		return value.NewDict().With("result", value.Bool(result)).With("comment", value.Str(comment))
	}
	address := c.resolve(ctx, h)
	if !address.IsValid() {
		return answer(false, "Unable to resolve host "+c.Host), nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	peer := fmt.Sprintf("%s (%s)", c.Host, address)
	if h.Dial(ctx, c.Protocol, netip.AddrPortFrom(address, uint16(port))) != nil {
		return answer(false, "Unable to connect to "+peer), nil
	}
	return answer(true, "Successfully connected to "+peer), nil
}

// resolve returns the first address of the family, or the zero one.
func (c *Connect) resolve(ctx context.Context, view host.View) netip.Addr {
	for _, kind := range map[string][]string{"": {"A", "AAAA"}, "ipv4": {"A"}, "ipv6": {"AAAA"}}[c.Family] {
		texts := []string{c.Host}
		if _, err := netip.ParseAddr(c.Host); err != nil {
			texts, _ = view.LookupDNS(ctx, host.Question{Type: kind, Name: c.Host}) // a failure is the answer
		}
		for _, text := range texts {
			if address, err := netip.ParseAddr(text); err == nil && address.Is6() == (kind == "AAAA") {
				return address
			}
		}
	}
	return netip.Addr{}
}
