package network

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
)

type AddressInSubnet struct {
	Addresses []string `salt:"ip_addr,required" doc:"An address, or a list of them."`
	CIDR      string   `salt:"cidr,required" doc:"The network."`
}

func (a *AddressInSubnet) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	network := parseNetwork(ctx, env, a.CIDR)
	for _, text := range a.Addresses {
		if address, err := netip.ParseAddr(text); err != nil || network.Contains(address) {
			return value.Bool(true), err
		}
	}
	return value.Bool(false), nil
}

// parseNetwork logs a malformed network and lets it hold nothing, as formulas expect of Salt.
func parseNetwork(ctx context.Context, env *minion.Env, cidr string) netip.Prefix {
	network, err := ipaddr.ParseNetwork(cidr)
	if err != nil {
		env.Log.ErrorContext(ctx, fmt.Sprintf("%q is not a network, so no address is in it: %v", cidr, err))
		return netip.Prefix{}
	}
	return network
}

type Network struct {
	Address string `salt:"ip_addr,required" doc:"An address, perhaps with a slash and a mask."`
	Mask    string `salt:"netmask" doc:"The mask, or its length."`
}

func (n *Network) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	if n.Mask != "" {
		n.Address += "/" + n.Mask
	}
	prefix, err := ipaddr.ParseInterface(n.Address)
	if err != nil {
		return nil, err
	}
	return value.Str(ipaddr.FormatPrefix(prefix.Masked())), nil
}

type Convert struct {
	CIDR string `salt:"cidr,required" doc:"The network, or an address in it with its mask."`
}

func (c *Convert) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	prefix, err := ipaddr.ParseInterface(c.CIDR)
	if err != nil {
		return nil, err
	}
	last := prefix.Addr().AsSlice()
	for i, bits := range maskOf(prefix) {
		last[i] |= ^bits
	}
	return value.NewDict().With("network", format(prefix.Masked().Addr().AsSlice())).
		With("netmask", format(maskOf(prefix))).With("broadcast", format(last)), nil
}

func maskOf(prefix netip.Prefix) []byte {
	ones, _ := netip.AddrFromSlice(bytes.Repeat([]byte{0xff}, prefix.Addr().BitLen()/8))
	return netip.PrefixFrom(ones, prefix.Bits()).Masked().Addr().AsSlice()
}

func format(octets []byte) value.Str {
	address, _ := netip.AddrFromSlice(octets)
	return value.Str(ipaddr.Format(address))
}

// InClass is network.is_private and network.is_loopback.
type InClass struct {
	Address string `salt:"ip_addr,required" doc:"The address."`

	class ipaddr.Class
}

func (c *InClass) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	address, err := netip.ParseAddr(c.Address)
	if err != nil {
		return nil, err
	}
	return value.Bool(c.class.Contains(address)), nil
}

type Reverse struct {
	Address string `salt:"ip_addr,required" doc:"The address."`
}

func (r *Reverse) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	address, err := netip.ParseAddr(r.Address)
	if err != nil {
		return nil, err
	}
	labels := strings.Split(address.String(), ".")
	zone := ".in-addr.arpa"
	if address.Is6() {
		labels = strings.Split(fmt.Sprintf("%x", address.AsSlice()), "")
		zone = ".ip6.arpa"
	}
	slices.Reverse(labels)
	return value.Str(strings.Join(labels, ".") + zone), nil
}
