package host

import (
	"context"
	"net/netip"
)

// SystemView tells what the kernel and the resolver know.
type SystemView interface {
	System() System
	// Interfaces lists the network interfaces in the kernel's order.
	Interfaces() ([]Interface, error)
	// LookupDNS returns the records of a name, or none if it does not exist. A simulated host knows none.
	LookupDNS(context.Context, Question) ([]string, error)
}

// System is what uname tells, and where gosalt runs.
type System struct {
	Kernel, Hostname, Release, Version, Machine string
	PID                                         int
	WorkDir                                     string
}

// Interface is a network interface.
type Interface struct {
	Name, HardwareAddress string
	Up                    bool
	Addresses             []Address
}

// Address is an address of an Interface, with the length of its network.
type Address struct {
	netip.Prefix
	// Broadcast is the zero Addr if there is none.
	Broadcast netip.Addr
	// Label is the name of an IPv4 address, such as eth0:1.
	Label string
	// Scope is global, site, link or host.
	Scope     string
	Secondary bool
}

// Question asks for DNS records.
type Question struct {
	// Type is A, AAAA, CNAME (the end of the chain) or PTR, for which Name is an address.
	Type, Name string
	// Server is an address with an optional port; by default the machine's own resolver answers.
	Server string
}
