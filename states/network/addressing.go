package network

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/modules/network/ifupdown"
)

type IPv4 struct {
	Proto        Line      `salt:"proto|ipv4proto" doc:"static, dhcp, manual, loopback, bootp or ppp. With an address, by default static."`
	Address      Address   `salt:"ipaddr|address|ipv4ipaddr|ipv4address|ipv4addr" doc:"The IPv4 address."`
	Addresses    []Address `salt:"ipaddrs|addresses|addrs|ipv4ipaddrs|ipv4addresses" doc:"More addresses, each with its prefix length."`
	Netmask      Line      `salt:"netmask|ipv4netmask" doc:"The mask, or the prefix length."`
	Gateway      Address   `salt:"gateway|ipv4gateway" doc:"The default route's gateway."`
	Broadcast    Address   `salt:"broadcast" doc:"The broadcast address."`
	Network      Address   `salt:"network" doc:"The network's address."`
	Metric       Number    `salt:"metric|ipv4metric" doc:"The default route's metric."`
	PointToPoint Address   `salt:"pointopoint" doc:"The other end of a point-to-point link."`
	Hostname     Line      `salt:"hostname" doc:"The name to ask a DHCP server for."`
	LeaseHours   Number    `salt:"leasehours" doc:"The DHCP lease to ask for, in hours."`
	LeaseTime    Number    `salt:"leasetime" doc:"The DHCP lease to ask for, in seconds."`
	Vendor       Line      `salt:"vendor" doc:"The DHCP vendor class."`
	Client       Line      `salt:"client" doc:"The DHCP client identifier."`
	BootFile     Line      `salt:"bootfile" doc:"The file to ask a BOOTP server for."`
	Server       Address   `salt:"server" doc:"The BOOTP server."`
	Provider     Line      `salt:"provider" doc:"The file in /etc/ppp/peers."`
	Unit         Number    `salt:"unit" doc:"The number of a PPP link."`
	PPPOptions   Line      `salt:"options" doc:"More arguments for pon."`
	EnableIPv4   bool      `salt:"enable_ipv4" default:"true" doc:"Set to false to write no stanza for IPv4."`
}

func (v IPv4) addTo(o *options) {
	add(o, "broadcast", v.Broadcast)
	add(o, "network", v.Network)
	add(o, "metric", v.Metric)
	add(o, "gateway", v.Gateway)
	add(o, "pointopoint", v.PointToPoint)
	add(o, "hostname", v.Hostname)
	add(o, "leasehours", v.LeaseHours)
	add(o, "leasetime", v.LeaseTime)
	add(o, "vendor", v.Vendor)
	add(o, "client", v.Client)
	add(o, "bootfile", v.BootFile)
	add(o, "server", v.Server)
	add(o, "provider", v.Provider)
	add(o, "unit", v.Unit)
	add(o, "options", v.PPPOptions)
}

type IPv6 struct {
	Proto6     Line      `salt:"ipv6proto" doc:"static, auto, dhcp, manual, loopback, v4tunnel or 6to4. With an address, by default static."`
	Address6   Address   `salt:"ipv6ipaddr|ipv6addr|ipv6address" doc:"The IPv6 address."`
	Addresses6 []Address `salt:"ipv6ipaddrs|ipv6addrs|ipv6addresses" doc:"More IPv6 addresses, each with its prefix length."`
	Netmask6   Line      `salt:"ipv6netmask" doc:"The IPv6 prefix length."`
	Gateway6   Address   `salt:"ipv6gateway" doc:"The default IPv6 route's gateway."`
	MTU6       Number    `salt:"ipv6mtu" doc:"The MTU in the IPv6 stanza."`
	DNS6       Line      `salt:"ipv6dns" doc:"The name servers in the IPv6 stanza."`
	Autoconf   Number    `salt:"autoconf|ipv6autoconf" doc:"1 to configure IPv6 addresses from advertisements, or 0."`
	AcceptRA   Number    `salt:"accept_ra|ipv6accept_ra" doc:"Accept router advertisements: 0, 1 or 2."`
	PrivExt    Number    `salt:"privext|ipv6privext" doc:"IPv6 privacy extensions: 0, 1 or 2."`
	DHCP       Number    `salt:"dhcp|ipv6dhcp" doc:"1 to use stateless DHCPv6 beside ipv6proto: auto."`
	Media      Line      `salt:"media|ipv6media" doc:"The medium, for drivers that have several."`
	Endpoint   Address   `salt:"endpoint|ipv6endpoint" doc:"The IPv4 address of a tunnel's other end."`
	Local      Address   `salt:"local|ipv6local" doc:"The IPv4 address of a tunnel's own end."`
	TTL        Number    `salt:"ttl|ipv6ttl" doc:"A tunnel's time to live."`
	EnableIPv6 bool      `salt:"enable_ipv6" default:"true" doc:"Set to false to write no stanza for IPv6."`
}

func (v IPv6) addTo(o *options) {
	add(o, "gateway", v.Gateway6)
	add(o, "autoconf", v.Autoconf)
	add(o, "accept_ra", v.AcceptRA)
	add(o, "privext", v.PrivExt)
	add(o, "dhcp", v.DHCP)
	add(o, "media", v.Media)
	add(o, "endpoint", v.Endpoint)
	add(o, "local", v.Local)
	add(o, "ttl", v.TTL)
}

// addressing is what one address family has.
type addressing struct {
	family, method string
	addresses      []Address
	netmask        Line
	gateway        Address
	// onlyMore says that the state gives no main address.
	onlyMore bool
}

func (m Managed) addressing4() addressing {
	a := addressing{family: "inet", method: string(m.Proto), netmask: m.Netmask, gateway: m.Gateway}
	a.take(slices.Concat([]Address{m.Address}, m.Addresses), false)
	switch {
	case !m.EnableIPv4:
		return addressing{}
	case m.Type == "slave", a.method == "none" && len(a.addresses) == 0:
		a.method = "manual"
	case a.method == "none":
		a.method = "static"
	}
	return a
}

func (m Managed) addressing6() addressing {
	if !m.EnableIPv6 {
		return addressing{}
	}
	a := addressing{family: "inet6", method: string(m.Proto6), netmask: m.Netmask6, gateway: m.Gateway6}
	if !strings.Contains(string(m.Netmask), ".") && !strings.Contains(string(m.Address6), "/") {
		a.netmask = cmp.Or(m.Netmask6, m.Netmask)
	}
	a.take(slices.Concat([]Address{m.Address6}, m.Addresses6, m.Addresses), true)
	return a
}

// take gets the main address first, which may be empty.
func (a *addressing) take(addresses []Address, v6 bool) {
	a.onlyMore = addresses[0] == ""
	a.addresses = slices.DeleteFunc(addresses, func(one Address) bool { return one == "" || one.isV6() != v6 })
	if len(a.addresses) > 0 {
		a.method = cmp.Or(a.method, "static")
	}
}

func (m Managed) checkAddressing() error {
	four := m.addressing4()
	six := m.addressing6()
	isV4 := func(a Address) bool { return a != "" && !a.isV6() }
	switch {
	case m.Address.isV6() || m.Gateway.isV6():
		return errors.New("ipaddr and gateway are for IPv4; IPv6 has ipv6ipaddr and ipv6gateway")
	case isV4(m.Address6) || isV4(m.Gateway6) || slices.ContainsFunc(m.Addresses6, isV4):
		return errors.New("ipv6ipaddr, ipv6ipaddrs and ipv6gateway take no IPv4 address")
	case four.method == "" && six.method == "":
		return errors.New("it needs proto or an address; for a link without one, write proto: manual")
	}
	for _, a := range []addressing{four, six} {
		if a.method == "static" && len(a.addresses) == 0 {
			return fmt.Errorf("%s static needs an address", a.family)
		}
	}
	return errors.Join(
		checkChoice("proto", four.method, "static", "dhcp", "manual", "loopback", "bootp", "ppp"),
		checkChoice("ipv6proto", six.method, "static", "auto", "dhcp", "manual", "loopback", "v4tunnel", "6to4"),
		checkMask("netmask", four.netmask, false), checkMask("ipv6netmask", six.netmask, true))
}

// stanzas has one for each address, since ifupdown takes a single one in a stanza.
func (a addressing) stanzas(rest options) (stanzas []ifupdown.Stanza) {
	if a.method == "" {
		return nil
	}
	if len(a.addresses) == 0 {
		return []ifupdown.Stanza{{Family: a.family, Method: a.method, Options: rest}}
	}
	method := a.method
	// These methods ignore an address in their own stanza.
	if a.onlyMore && slices.Contains([]string{"dhcp", "auto", "loopback"}, method) {
		stanzas = append(stanzas, ifupdown.Stanza{Family: a.family, Method: method, Options: rest})
		method = "static"
		rest = nil
	}
	for _, address := range a.addresses {
		var o options
		add(&o, "address", address)
		if !strings.Contains(string(address), "/") {
			add(&o, "netmask", a.netmask)
		}
		stanzas = append(stanzas, ifupdown.Stanza{Family: a.family, Method: method, Options: append(o, rest...)})
		method = "static"
		rest = nil
	}
	return stanzas
}
