package linux

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
)

func (*Host) System() host.System {
	var name unix.Utsname
	_ = unix.Uname(&name) // it fails only on a bad pointer
	dir, _ := os.Getwd()
	return host.System{
		Kernel: unix.ByteSliceToString(name.Sysname[:]), Hostname: unix.ByteSliceToString(name.Nodename[:]),
		Release: unix.ByteSliceToString(name.Release[:]), Version: unix.ByteSliceToString(name.Version[:]),
		Machine: unix.ByteSliceToString(name.Machine[:]), PID: os.Getpid(), WorkDir: dir,
	}
}

func (*Host) Interfaces() ([]host.Interface, error) {
	links, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	addresses, err := addressesByLink()
	if err != nil {
		return nil, fmt.Errorf("cannot list the network addresses: %w", err)
	}
	interfaces := make([]host.Interface, len(links))
	for i, link := range links {
		if link.Flags&net.FlagLoopback != 0 {
			link.HardwareAddr = make(net.HardwareAddr, 6) // package net drops an address of zeros
		}
		interfaces[i] = host.Interface{
			Name: link.Name, HardwareAddress: link.HardwareAddr.String(), Up: link.Flags&net.FlagUp != 0, Addresses: addresses[link.Index],
		}
	}
	return interfaces, nil
}

// addressesByLink asks the kernel once. Package net asks once per interface, and drops labels and scopes.
func addressesByLink() (map[int][]host.Address, error) {
	table, err := syscall.NetlinkRIB(unix.RTM_GETADDR, unix.AF_UNSPEC)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseNetlinkMessage(table)
	if err != nil {
		return nil, err
	}
	addresses := map[int][]host.Address{}
	for _, message := range messages {
		if message.Header.Type != unix.RTM_NEWADDR {
			continue
		}
		var header unix.IfAddrmsg
		if _, err := binary.Decode(message.Data, binary.NativeEndian, &header); err != nil {
			return nil, err
		}
		attributes, err := syscall.ParseNetlinkRouteAttr(&message)
		if err != nil {
			return nil, err
		}
		if address := readAddress(header, attributes); address.IsValid() {
			addresses[int(header.Index)] = append(addresses[int(header.Index)], address)
		}
	}
	return addresses, nil
}

func readAddress(header unix.IfAddrmsg, attributes []syscall.NetlinkRouteAttr) host.Address {
	address := host.Address{Scope: "global", Secondary: header.Family == unix.AF_INET && header.Flags&unix.IFA_F_SECONDARY != 0}
	switch header.Scope {
	case unix.RT_SCOPE_SITE:
		address.Scope = "site"
	case unix.RT_SCOPE_LINK:
		address.Scope = "link"
	case unix.RT_SCOPE_HOST:
		address.Scope = "host"
	}
	for _, attribute := range attributes {
		ip, _ := netip.AddrFromSlice(attribute.Value)
		switch kind := attribute.Attr.Type; {
		// On a point-to-point link IFA_ADDRESS is the peer.
		case kind == unix.IFA_LOCAL, kind == unix.IFA_ADDRESS && !address.IsValid():
			address.Prefix = netip.PrefixFrom(ip, int(header.Prefixlen))
		case kind == unix.IFA_BROADCAST:
			address.Broadcast = ip
		case kind == unix.IFA_LABEL:
			address.Label = unix.ByteSliceToString(attribute.Value)
		}
	}
	return address
}
