package saltfilters

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"strings"

	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func networkFilters() table {
	return table{
		"is_ip":              define(isAddress(4, 6), "ip_addr", "options"),
		"is_ipv4":            define(isAddress(4), "ip_addr", "options"),
		"is_ipv6":            define(isAddress(6), "ip_addr", "options"),
		"ipaddr":             define(selectAddresses(4, 6), "value", "options"),
		"ipv4":               define(selectAddresses(4), "value", "options"),
		"ipv6":               define(selectAddresses(6), "value", "options"),
		"ip_host":            define(forEachNetwork(interfaceText), "value", "options version"),
		"network_hosts":      define(forEachNetwork(networkHosts), "value", "options version"),
		"network_size":       define(forEachNetwork(networkSize), "value", "options version"),
		"ipwrap":             unary(wrapAddresses),
		"filter_by_networks": define(filterByNetworks, "values networks", ""),
		"mac_str_to_bytes":   define(macToBytes, "mac_str", ""),
	}
}

// normalAddress returns the usual spelling of an address or interface, or nil if v is not one of
// that version with all the options.
func normalAddress(v value.Value, version int, options string) value.Value {
	text := value.Text(v)
	if number, ok := v.(value.Int); ok && number>>32 == 0 {
		text = netip.AddrFrom4([4]byte{byte(number >> 24), byte(number >> 16), byte(number >> 8), byte(number)}).String()
	}
	addr, err := netip.ParseAddr(text)
	normal := ipaddr.Format(addr)
	if err != nil {
		prefix, err := ipaddr.ParseInterface(text)
		if err != nil {
			return nil
		}
		addr, normal = prefix.Addr(), ipaddr.FormatPrefix(prefix)
	}
	if addr.Is4() != (version == 4) {
		return nil
	}
	for option := range strings.SplitSeq(options, ",") {
		if !hasOption(addr, strings.TrimSpace(option)) {
			return nil
		}
	}
	return value.Str(normal)
}

// hasOption holds for an unknown option, as in Salt.
func hasOption(addr netip.Addr, option string) bool {
	switch option {
	case "global", "public":
		return !ipaddr.Private.Contains(addr)
	case "private":
		return ipaddr.Private.Contains(addr)
	case "link-local", "link_local", "linklocal", "ll":
		return ipaddr.LinkLocal.Contains(addr)
	case "site-local", "site_local", "sl":
		return ipaddr.SiteLocal.Contains(addr)
	case "loopback", "lo":
		return ipaddr.Loopback.Contains(addr)
	case "multicast":
		return ipaddr.Multicast.Contains(addr)
	case "reserved":
		return ipaddr.Reserved.Contains(addr)
	case "unspecified":
		return ipaddr.Unspecified.Contains(addr)
	}
	return true
}

// addressesAmong returns the addresses of each version in turn. Parameter 1 holds the options.
func addressesAmong(p *params, candidates []value.Value, versions []int) []value.Value {
	var found []value.Value
	for _, version := range versions {
		for _, candidate := range candidates {
			if address := normalAddress(candidate, version, p.Str(1, "")); address != nil {
				found = append(found, address)
			}
		}
	}
	return found
}

func isAddress(versions ...int) body {
	return func(p *params) (value.Value, error) {
		return value.Bool(addressesAmong(p, []value.Value{input(p)}, versions) != nil), nil
	}
}

// selectAddresses gives a list for a list, and the address or None for a string.
func selectAddresses(versions ...int) body {
	return func(p *params) (value.Value, error) {
		switch given := input(p).(type) {
		case *value.List, *value.Tuple, value.Iterable:
			return value.NewList(addressesAmong(p, p.Items(0), versions)...), nil
		case value.Str:
			if found := addressesAmong(p, []value.Value{given}, versions); found != nil {
				return found[0], nil
			}
		}
		return value.None, nil
	}
}

func forEachNetwork(describe func(netip.Prefix) (value.Value, error)) body {
	parseAndDescribe := func(address value.Value) (value.Value, error) {
		prefix, err := ipaddr.ParseInterface(value.Text(address))
		if err != nil {
			return nil, err
		}
		return describe(prefix)
	}
	return func(p *params) (value.Value, error) {
		var versions []int
		for _, version := range []int{4, 6} {
			if !p.Bool(2, false) || p.Value(2, nil) == value.Int(version) {
				versions = append(versions, version)
			}
		}
		selected, err := selectAddresses(versions...)(p)
		if !value.Truth(selected) {
			return value.None, err
		}
		if items, ok := sequenceItems(selected); ok {
			return mapItems(items, parseAndDescribe)
		}
		return parseAndDescribe(selected)
	}
}

func interfaceText(prefix netip.Prefix) (value.Value, error) {
	return value.Str(ipaddr.FormatPrefix(prefix)), nil
}

func networkSize(prefix netip.Prefix) (value.Value, error) {
	return value.NewBigInt(ipaddr.Size(prefix)), nil
}

func networkHosts(prefix netip.Prefix) (value.Value, error) {
	if err := builtin.CheckItems(1<<min(prefix.Addr().BitLen()-prefix.Bits(), 30), 1); err != nil {
		return nil, err
	}
	hosts := value.NewList()
	for host := range ipaddr.Hosts(prefix) {
		hosts.Append(value.Str(ipaddr.Format(host)))
	}
	return hosts, nil
}

func wrapAddresses(v value.Value) (value.Value, error) {
	if items, ok := sequenceItems(v); ok {
		return mapItems(items, wrapAddress)
	}
	return wrapAddress(v)
}

func wrapAddress(v value.Value) (value.Value, error) {
	address := value.Text(normalAddress(v, 6, ""))
	switch {
	case address == "":
		return v, nil
	case strings.Contains(address, "/"):
		return nil, fmt.Errorf("%s is a network, not an address", address)
	}
	return value.Str("[" + address + "]"), nil
}

func filterByNetworks(p *params) (value.Value, error) {
	if !p.Given(1) {
		return input(p), nil
	}
	var networks []netip.Prefix
	for _, text := range value.Texts(p.Items(1)) {
		network, err := ipaddr.ParseNetwork(text)
		p.Fail(err)
		networks = append(networks, network)
	}
	byInterface, ok := input(p).(*value.Dict)
	if !ok {
		return addressesWithin(p, input(p), networks), nil
	}
	kept := value.NewDict()
	for name, addresses := range byInterface.All() {
		kept.Set(name, addressesWithin(p, addresses, networks))
	}
	return kept, nil
}

// addressesWithin lists an address once for each network that holds it.
func addressesWithin(p *params, addresses value.Value, networks []netip.Prefix) *value.List {
	items, err := builtin.Items(addresses)
	p.Fail(err)
	kept := value.NewList()
	for _, item := range items {
		for _, network := range networks {
			if addr, err := netip.ParseAddr(value.Text(item)); err != nil {
				p.Fail(fmt.Errorf("%s is not an IP address", value.Repr(item)))
			} else if network.Contains(addr.WithZone("")) {
				kept.Append(item)
			}
		}
	}
	return kept
}

func macToBytes(p *params) (value.Value, error) {
	mac := p.NeedStr(0)
	if len(mac) == len("00:00:00:00:00:00") {
		mac = strings.ReplaceAll(mac, mac[2:3], "")
	}
	if data, err := hex.DecodeString(mac); err == nil && len(data) == 6 {
		return value.Bytes(data), nil
	}
	return nil, fmt.Errorf("%s is not a MAC address", value.Repr(input(p)))
}
