package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
)

// Routes is network.routes and network.default_route.
type Routes struct {
	Family string `salt:"family" doc:"inet or inet6; by default both."`

	onlyDefault bool
}

func (r *Routes) Validate() error {
	if r.Family != "" && r.Family != "inet" && r.Family != "inet6" {
		return fmt.Errorf("family must be inet or inet6, not %q", r.Family)
	}
	return nil
}

type route struct {
	Type, Dst, Gateway, Dev string
	NextHops                []route
}

func (r *Routes) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	described := value.NewList()
	for _, family := range []string{"inet", "inet6"} {
		if cmp.Or(r.Family, family) != family {
			continue
		}
		routes, err := listRoutes(ctx, h, family)
		if err != nil {
			return nil, err
		}
		for _, one := range routes {
			if one.Type == "" && (one.Dst == "default" || !r.onlyDefault) {
				described.Append(one.describe(family))
			}
		}
	}
	return described, nil
}

// listRoutes gives a simulated node the routes that go with its address.
func listRoutes(ctx context.Context, view host.View, family string) ([]route, error) {
	routes, err := tool.AskJSON[[]route](ctx, view, tool.Command("ip", "-json", "-family", family, "route"))
	switch {
	case !errors.Is(err, host.ErrDeferred):
		return routes, err
	case family == "inet6":
		return nil, nil
	}
	return []route{{Dst: "default", Gateway: "192.0.2.1", Dev: "eth0"}, {Dst: "192.0.2.0/24", Dev: "eth0"}}, nil
}

func (r route) describe(family string) *value.Dict {
	if len(r.NextHops) > 0 {
		r.Gateway = r.NextHops[0].Gateway
		r.Dev = r.NextHops[0].Dev
	}
	nowhere := netip.IPv4Unspecified()
	if family == "inet6" {
		nowhere = netip.IPv6Unspecified()
	}
	network, err := ipaddr.ParseInterface(r.Dst)
	if err != nil {
		network = netip.PrefixFrom(nowhere, 0)
	}
	flags := "U"
	if r.Gateway != "" {
		flags += "G"
	}
	if network.IsSingleIP() {
		flags += "H"
	}
	described := value.NewDict().With("addr_family", value.Str(family)).
		With("destination", value.Str(network.Addr().String())).
		With("gateway", value.Str(cmp.Or(r.Gateway, nowhere.String()))).
		With("netmask", format(maskOf(network))).With("flags", value.Str(flags)).With("interface", value.Str(r.Dev))
	if family == "inet6" {
		described.With("destination", value.Str(network.String())).With("netmask", value.Str(""))
	}
	return described
}

type StartsWith struct {
	Start string `salt:"cidr,required" doc:"The first characters of an IPv4 address, such as 10.0."`
}

func (s *StartsWith) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	links, err := h.Interfaces()
	if err != nil {
		return nil, err
	}
	names := value.NewList()
	for _, link := range links {
		for _, address := range link.Addresses {
			if address.Addr().Is4() && !address.Secondary && strings.HasPrefix(address.Addr().String(), s.Start) {
				names.Append(value.Str(cmp.Or(address.Label, link.Name)))
			}
		}
	}
	return names, nil
}
