package network

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/grains"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

type Interfaces struct{}

func (*Interfaces) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	links, err := h.Interfaces()
	described := value.NewDict()
	for _, link := range links {
		described.With(link.Name, describe(link))
	}
	return described, err
}

func describe(link host.Interface) *value.Dict {
	described := value.NewDict().With("up", value.Bool(link.Up))
	if link.HardwareAddress != "" {
		described.With("hwaddr", value.Str(link.HardwareAddress))
	}
	for _, address := range link.Addresses {
		key, fields := "inet", value.NewDict()
		if address.Secondary {
			key = "secondary"
			fields.With("type", value.Str("inet"))
		}
		fields.With("address", format(address.Addr().AsSlice()))
		if address.Addr().Is6() {
			key = "inet6"
			fields.With("prefixlen", value.Str(strconv.Itoa(address.Bits()))).With("scope", value.Str(address.Scope))
		} else {
			fields.With("netmask", format(maskOf(address.Prefix))).With("broadcast", value.None).With("label", value.Str(address.Label))
		}
		if address.Broadcast.IsValid() {
			fields.With("broadcast", format(address.Broadcast.AsSlice()))
		}
		if list, ok := described.Field(key).(*value.List); ok {
			list.Append(fields)
		} else {
			described.With(key, value.NewList(fields))
		}
	}
	return described
}

// Detail is the functions that tell one thing about one interface.
type Detail struct {
	Name string `salt:"iface,required" doc:"The interface."`

	tell func(described *value.Dict) value.Value
}

func hardwareAddress(described *value.Dict) value.Value { return described.Field("hwaddr") }
func addressList(described *value.Dict) value.Value     { return described.Field("inet") }
func firstAddress(described *value.Dict) value.Value {
	return value.Lookup(described, "inet:0:address", ":")
}

func (d *Detail) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	links, err := h.Interfaces()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, link := range links {
		if link.Name == d.Name {
			return cmp.Or[value.Value](d.tell(describe(link)), value.Str("")), nil
		}
		names = append(names, link.Name)
	}
	return nil, host.Missing("there is no interface %s; the machine has %s", d.Name, strings.Join(names, ", "))
}

// selected returns the interfaces that any glob fits, or all if there is none. Commas separate globs too.
func selected(view host.View, globs []string) ([]host.Interface, error) {
	links, err := view.Interfaces()
	if len(globs) == 0 {
		return links, err
	}
	globs = strings.Split(strings.Join(globs, ","), ",")
	return slices.DeleteFunc(links, func(link host.Interface) bool {
		return !slices.ContainsFunc(globs, func(glob string) bool { return pattern.Glob(strings.TrimSpace(glob), link.Name) })
	}), err
}

// Addresses is network.ip_addrs and network.ip_addrs6.
type Addresses struct {
	Interfaces []string `salt:"interface" doc:"Globs for the interfaces to look at; by default all."`
	Loopback   bool     `salt:"include_loopback" doc:"Keep loopback addresses."`
	CIDR       string   `salt:"cidr" doc:"Keep only those in this network."`
	Kind       string   `salt:"type" doc:"Without cidr, keep only those that are public, or private."`

	six bool
}

func (a *Addresses) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	links, err := selected(h, a.Interfaces)
	keep := func(netip.Addr) bool { return true }
	if a.CIDR != "" {
		keep = parseNetwork(ctx, env, a.CIDR).Contains
	} else if a.Kind == "public" || a.Kind == "private" {
		keep = func(address netip.Addr) bool { return ipaddr.Private.Contains(address) == (a.Kind == "private") }
	}
	kept := value.NewList()
	for _, address := range grains.Addresses(links, a.six) {
		if keep(address) && (a.Loopback || !address.IsLoopback()) {
			kept.Append(value.Str(ipaddr.Format(address)))
		}
	}
	return kept, err
}

// Subnets is network.subnets and network.subnets6.
type Subnets struct {
	Interfaces []string `salt:"interfaces" doc:"The interfaces to look at; by default all."`

	six bool
}

func (s *Subnets) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	links, err := selected(h, s.Interfaces)
	var networks []netip.Prefix
	for _, link := range links {
		for _, address := range link.Addresses {
			if address.Addr().Is6() == s.six && !address.Addr().IsLoopback() {
				networks = append(networks, address.Masked())
			}
		}
	}
	slices.SortFunc(networks, func(a, b netip.Prefix) int { return cmp.Or(a.Addr().Compare(b.Addr()), a.Bits()-b.Bits()) })
	texts := value.NewList()
	for _, network := range slices.Compact(networks) {
		texts.Append(value.Str(ipaddr.FormatPrefix(network)))
	}
	return texts, err
}

type InSubnet struct {
	CIDR string `salt:"cidr,required" doc:"The network."`
}

func (i *InSubnet) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	inside, err := (&Addresses{CIDR: i.CIDR, six: strings.Contains(i.CIDR, ":")}).Call(ctx, env, h)
	return value.Bool(value.Truth(inside)), err
}
