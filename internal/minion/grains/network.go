package grains

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Addresses returns the distinct IPv4 or IPv6 addresses of some interfaces, sorted.
func Addresses(links []host.Interface, six bool) []netip.Addr {
	var addresses []netip.Addr
	for _, link := range links {
		for _, address := range link.Addresses {
			if address.Addr().Is6() == six {
				addresses = append(addresses, address.Addr())
			}
		}
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	return slices.Compact(addresses)
}

func addressList(addresses ...[]netip.Addr) *value.List {
	list := value.NewList()
	for _, address := range slices.Concat(addresses...) {
		list.Append(value.Str(address.String()))
	}
	return list
}

func (m *machine) interfaces(grains *value.Dict) {
	links, err := m.view.Interfaces()
	if err != nil {
		return
	}
	all, fours, sixes, hardware := value.NewDict(), value.NewDict(), value.NewDict(), value.NewDict()
	for _, link := range links {
		var four, six, secondary []netip.Addr
		for _, address := range link.Addresses {
			switch {
			case address.Secondary:
				secondary = append(secondary, address.Addr())
			case address.Addr().Is4():
				four = append(four, address.Addr())
			default:
				six = append(six, address.Addr())
			}
		}
		all.With(link.Name, addressList(four, six, secondary))
		fours.With(link.Name, addressList(four, secondary))
		sixes.With(link.Name, addressList(six))
		if link.HardwareAddress != "" {
			hardware.With(link.Name, value.Str(link.HardwareAddress))
		}
	}
	grains.With("ipv4", addressList(Addresses(links, false))).With("ipv6", addressList(Addresses(links, true))).
		With("ip_interfaces", all).With("ip4_interfaces", fours).With("ip6_interfaces", sixes).With("hwaddr_interfaces", hardware)
}

// route is a default route. Its gateway is unspecified on a link that needs none.
type route struct {
	gateway netip.Addr
	metric  uint64
}

func (m *machine) gateways(grains *value.Dict) {
	dir := host.Path("/proc/net")
	if system := m.view.System(); !m.view.RunMode().IsOffline() {
		// In a user namespace that link belongs to nobody, and a host does not follow it.
		dir = host.Path("/proc").Join(strconv.Itoa(system.PID) + "/net")
	}
	four, six := bestGateway(defaultRoutes4(m.read(dir.Join("route")))), bestGateway(defaultRoutes6(m.read(dir.Join("ipv6_route"))))
	grains.With("ip_gw", value.Bool(value.Truth(four) || value.Truth(six))).With("ip4_gw", four).With("ip6_gw", six)
}

func bestGateway(routes []route) value.Value {
	var gateway value.Value = value.Bool(false)
	lowest := uint64(math.MaxUint64)
	for _, route := range routes {
		if route.metric < lowest {
			gateway, lowest = value.Str(route.gateway.String()), route.metric
			if route.gateway.IsUnspecified() {
				gateway = value.Bool(true)
			}
		}
	}
	return gateway
}

// defaultRoutes4 reads the columns interface, destination, gateway, flags, two counts, metric and mask.
func defaultRoutes4(table string) (routes []route) {
	for line := range strings.Lines(table) {
		if words := strings.Fields(line); len(words) > 7 && words[7] == "00000000" {
			number, _ := strconv.ParseUint(words[2], 16, 32)
			metric, _ := strconv.ParseUint(words[6], 10, 32)
			routes = append(routes, route{netip.AddrFrom4([4]byte(binary.NativeEndian.AppendUint32(nil, uint32(number)))), metric})
		}
	}
	return routes
}

// defaultRoutes6 reads the columns destination, its length, source, its length, gateway, metric, two
// counts, flags and interface. The kernel's own route that rejects everything is on lo.
func defaultRoutes6(table string) (routes []route) {
	for line := range strings.Lines(table) {
		if words := strings.Fields(line); len(words) > 9 && words[1] == "00" && words[9] != "lo" {
			bytes, _ := hex.DecodeString(words[4])
			metric, _ := strconv.ParseUint(words[5], 16, 32)
			if gateway, ok := netip.AddrFromSlice(bytes); ok {
				routes = append(routes, route{gateway, metric})
			}
		}
	}
	return routes
}

// resolver prefers the servers behind systemd-resolved to its stub.
func (m *machine) resolver(grains *value.Dict) {
	path := host.Path("/run/systemd/resolve/resolv.conf")
	if !m.exists(path) {
		path = "/etc/resolv.conf"
	}
	var servers, four, six []netip.Addr
	var domain string
	var search, sortlist, options []string
	for line := range strings.Lines(m.read(path)) {
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch words[0] {
		case "nameserver":
			if server, err := netip.ParseAddr(words[1]); err == nil && !slices.Contains(servers, server) {
				servers = append(servers, server)
				if server.Is4() {
					four = append(four, server)
				} else {
					six = append(six, server)
				}
			}
		case "domain":
			domain = words[1]
		case "search":
			search = words[1:]
		case "sortlist":
			sortlist = append(sortlist, words[1:]...)
		case "options":
			options = append(options, words[1:]...)
		}
	}
	grains.With("dns", value.NewDict().With("nameservers", addressList(servers)).
		With("ip4_nameservers", addressList(four)).With("ip6_nameservers", addressList(six)).With("sortlist", value.Strings(sortlist)).
		With("domain", value.Str(domain)).With("search", value.Strings(search)).With("options", value.Strings(options)))
}
