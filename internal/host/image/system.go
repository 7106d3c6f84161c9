package image

import (
	"context"
	"net/netip"
	"strings"

	"gosalt/internal/host"
)

// System reads the files of /proc/sys/kernel, which a profile can replace.
func (i *Image) System() host.System {
	read := func(name string) string {
		data, _ := host.ReadFile(i, host.Path("/proc/sys/kernel").Join(name))
		return strings.TrimSpace(string(data))
	}
	return host.System{
		Kernel: read("ostype"), Hostname: read("hostname"), Release: read("osrelease"), Version: "#1 SMP", Machine: read("arch"),
		PID: 1000, WorkDir: "/root",
	}
}

// Interfaces has an address from the range for documentation.
func (i *Image) Interfaces() ([]host.Interface, error) {
	return []host.Interface{
		{Name: "lo", HardwareAddress: "00:00:00:00:00:00", Up: true, Addresses: []host.Address{
			{Prefix: netip.MustParsePrefix("127.0.0.1/8"), Label: "lo", Scope: "host"},
			{Prefix: netip.MustParsePrefix("::1/128"), Scope: "host"},
		}},
		{Name: "eth0", HardwareAddress: "02:00:00:00:00:01", Up: true, Addresses: []host.Address{
			{Prefix: netip.MustParsePrefix("192.0.2.10/24"), Broadcast: netip.MustParseAddr("192.0.2.255"), Label: "eth0", Scope: "global"},
		}},
	}, nil
}

func (i *Image) LookupDNS(context.Context, host.Question) ([]string, error) { return nil, nil }
