package render

import (
	"cmp"
	"fmt"
	"net/netip"

	"gosalt/internal/host"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func (l *library) httpQuery(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	args.Positional = append([]value.Value{input}, args.Positional...)
	return l.job.Env.Query(l.ctx, "http.query", args)
}

// dnsCheck gives a name's first address, as a URL spells it. It opens no connection, so the port has no say.
func (l *library) dnsCheck(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 1, "port", "safe", "ipv6")
	types := []string{"A", "AAAA"}
	if ipv6 := p.Value(2, value.None); value.Truth(ipv6) {
		types = []string{"AAAA", "A"}
	} else if ipv6 == value.Bool(false) {
		types = types[:1]
	}
	if p.Err != nil {
		return nil, p.Err
	}
	address, err := l.resolve(value.Text(input), types)
	if address.Is6() {
		return value.Str("[" + address.String() + "]"), err
	}
	return value.Str(address.String()), err
}

func (l *library) resolve(name string, types []string) (netip.Addr, error) {
	if address, err := netip.ParseAddr(name); err == nil {
		return address, nil
	}
	view := l.job.Env.View()
	if view.RunMode().IsOffline() {
		return netip.Addr{}, fmt.Errorf("the address of %s: %w", name, host.ErrDeferred)
	}
	var failure error
	for _, kind := range types {
		records, err := view.LookupDNS(l.ctx, host.Question{Type: kind, Name: name})
		if len(records) > 0 {
			return netip.ParseAddr(records[0])
		}
		failure = cmp.Or(failure, err)
	}
	return netip.Addr{}, cmp.Or(failure, fmt.Errorf("%s has no address", name))
}
