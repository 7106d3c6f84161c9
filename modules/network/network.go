// Package network is the execution functions that describe a node's interfaces and calculate with addresses.
package network

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/grains"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	define := func(name, doc string, create func() modules.Function) modules.Definition {
		return modules.Definition{Name: "network." + name, Doc: doc, New: create}
	}
	addresses4 := func() modules.Function { return &Addresses{} }
	addresses6 := func() modules.Function { return &Addresses{six: true} }
	hardware := func() modules.Function { return &Detail{tell: hardwareAddress} }
	defaults := func() modules.Function { return &Routes{onlyDefault: true} }
	return []modules.Definition{
		modules.Define[Interfaces]("network.interfaces", "Describes every interface."),
		define("interface", "Describes the IPv4 addresses of an interface.", func() modules.Function { return &Detail{tell: addressList} }),
		define("interface_ip", "Returns the first IPv4 address of an interface.", func() modules.Function { return &Detail{tell: firstAddress} }),
		define("hw_addr", "Returns the hardware address of an interface.", hardware),
		define("hwaddr", "The same as network.hw_addr.", hardware),
		define("ip_addrs", "Returns the node's IPv4 addresses, sorted.", addresses4),
		define("ipaddrs", "The same as network.ip_addrs.", addresses4),
		define("ip_addrs6", "Returns the node's IPv6 addresses, sorted.", addresses6),
		define("ipaddrs6", "The same as network.ip_addrs6.", addresses6),
		define("subnets", "Returns the node's IPv4 networks.", func() modules.Function { return &Subnets{} }),
		define("subnets6", "Returns the node's IPv6 networks.", func() modules.Function { return &Subnets{six: true} }),
		modules.Define[InSubnet]("network.in_subnet", "Reports whether the node has an address in a network."),
		modules.Define[AddressInSubnet]("network.ip_in_subnet", "Reports whether an address, or any of a list, is in a network."),
		modules.Define[Network]("network.calc_net", "Returns the network of an address."),
		modules.Define[Convert]("network.convert_cidr", "Returns the address, mask and broadcast address of a network."),
		define("is_private", "Reports whether an address is private.", func() modules.Function { return &InClass{class: ipaddr.Private} }),
		define("is_loopback", "Reports whether an address is a loopback one.", func() modules.Function { return &InClass{class: ipaddr.Loopback} }),
		modules.Define[Reverse]("network.reverse_ip", "Returns the name of an address's PTR record."),
		modules.Define[StartsWith]("network.ifacestartswith", "Returns the interfaces with an address that starts so."),
		modules.Define[Routes]("network.routes", "Describes the routes of the main table."),
		define("default_route", "Describes the default routes.", defaults),
		modules.Define[Netstat]("network.netstat", "Describes the TCP and UDP sockets."),
		modules.Define[Connect]("network.connect", "Tells in result whether a port answers."),
		modules.Define[Ping]("network.ping", "Sends four echo requests to a host."),
		modules.Define[Hostname]("network.get_hostname", "Returns the kernel's name for the machine."),
		modules.Define[FullName]("network.get_fqdn", "Returns the machine's full name."),
	}
}

type Hostname struct{}

func (*Hostname) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return value.Str(grains.Hostname(h, env.Config.ID)), nil
}

type FullName struct{}

func (*FullName) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return value.Str(grains.FullName(ctx, h, env.Config.ID)), nil
}
