package network

import (
	"log/slog"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
	"gosalt/modules"
)

type router struct{ host.Host }

func (router) Interfaces() ([]host.Interface, error) {
	at := netip.MustParsePrefix
	return []host.Interface{
		{Name: "lo", Up: true, Addresses: []host.Address{{Prefix: at("127.0.0.1/8"), Label: "lo"}, {Prefix: at("::1/128"), Scope: "host"}}},
		{Name: "eth0", HardwareAddress: "02:00:00:00:00:01", Up: true, Addresses: []host.Address{
			{Prefix: at("10.0.0.10/24"), Broadcast: netip.MustParseAddr("10.0.0.255"), Label: "eth0"},
			{Prefix: at("10.0.0.9/24"), Label: "eth0:1", Secondary: true},
			{Prefix: at("2001:db8::1/64"), Scope: "global"},
		}},
		{Name: "eth1", Addresses: []host.Address{{Prefix: at("9.1.2.3/30"), Label: "eth1"}}},
		{Name: "tun0"},
	}, nil
}

func call(t *testing.T, name string, arguments ...any) (value.Value, error) {
	machine := router{overlay.New(image.New(image.Profile{}.Extend(image.Profile{Files: map[host.Path]image.File{
		"/proc/sys/kernel/hostname": {Content: "gate"}, "/etc/hosts": {Content: "10.0.0.10 gate.example.org gate\n"},
	}})), overlay.Options{})}
	env := &minion.Env{Config: &config.Config{ID: "id"}, Log: slog.New(slog.DiscardHandler)}
	var given value.Args
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case string:
			given.Positional = append(given.Positional, value.Str(argument))
		case *value.Dict:
			given.Keywords = argument
		}
	}
	return modules.NewTable(Functions()).Call(t.Context(), env, machine, "network."+name, given)
}

func TestFunctions(t *testing.T) {
	with := func(key, text string) *value.Dict { return value.NewDict().With(key, value.Str(text)) }
	for _, test := range []struct {
		name      string
		arguments []any
		want      string
	}{
		{"get_hostname", nil, "'gate'"},
		{"get_fqdn", nil, "'gate.example.org'"},
		{"interface", []any{"eth0"}, "[{'address': '10.0.0.10', 'netmask': '255.255.255.0', 'broadcast': '10.0.0.255', 'label': 'eth0'}]"},
		{"interface", []any{"tun0"}, "''"},
		{"interface_ip", []any{"eth1"}, "'9.1.2.3'"},
		{"interface_ip", []any{"tun0"}, "''"},
		{"hw_addr", []any{"eth0"}, "'02:00:00:00:00:01'"},
		{"hwaddr", []any{"tun0"}, "''"},
		{"ip_addrs", nil, "['9.1.2.3', '10.0.0.9', '10.0.0.10']"},
		{"ipaddrs", []any{"lo, eth[1-9]", with("include_loopback", "true")}, "['9.1.2.3', '127.0.0.1']"},
		{"ip_addrs", []any{"none"}, "[]"},
		{"ip_addrs", []any{with("type", "public")}, "['9.1.2.3']"},
		{"ip_addrs", []any{with("cidr", "10.0.0.0/8")}, "['10.0.0.9', '10.0.0.10']"},
		{"ip_addrs6", nil, "['2001:db8::1']"},
		{"ipaddrs6", []any{with("include_loopback", "true")}, "['::1', '2001:db8::1']"},
		{"subnets", nil, "['9.1.2.0/30', '10.0.0.0/24']"},
		{"subnets", []any{"eth0"}, "['10.0.0.0/24']"},
		{"subnets6", nil, "['2001:db8::/64']"},
		{"in_subnet", []any{"10.0.0.0/16"}, "True"},
		{"in_subnet", []any{"2001:db8::/32"}, "True"},
		{"in_subnet", []any{"127.0.0.0/8"}, "False"},
		{"in_subnet", []any{"10.0.0.10/16"}, "False"},
		{"ip_in_subnet", []any{"10.0.0.1", "10.0.0.0/8"}, "True"},
		{"ip_in_subnet", []any{"11.0.0.1", "10.0.0.0/8"}, "False"},
		{"calc_net", []any{"10.1.2.3", "255.255.240.0"}, "'10.1.0.0/20'"},
		{"convert_cidr", []any{"10.1.2.3/20"}, "{'network': '10.1.0.0', 'netmask': '255.255.240.0', 'broadcast': '10.1.15.255'}"},
		{"is_private", []any{"10.0.0.1"}, "True"},
		{"reverse_ip", []any{"10.1.2.3"}, "'3.2.1.10.in-addr.arpa'"},
		{"reverse_ip", []any{"::1"}, "'1" + strings.Repeat(".0", 31) + ".ip6.arpa'"},
		{"is_loopback", []any{"::1"}, "True"},
		{"is_loopback", []any{"10.0.0.1"}, "False"},
	} {
		got, err := call(t, test.name, test.arguments...)
		require.NoError(t, err, test.name)
		assert.Equal(t, test.want, value.Repr(got), "%s %v", test.name, test.arguments)
	}
}

func TestInterfaces(t *testing.T) {
	got, err := call(t, "interfaces")
	require.NoError(t, err)
	for path, want := range map[string]string{
		"tun0":           "{'up': False}",
		"eth0:inet6":     "[{'address': '2001:db8::1', 'prefixlen': '64', 'scope': 'global'}]",
		"eth0:secondary": "[{'type': 'inet', 'address': '10.0.0.9', 'netmask': '255.255.255.0', 'broadcast': None, 'label': 'eth0:1'}]",
	} {
		assert.Equal(t, want, value.Repr(value.Lookup(got, path, ":")))
	}
	_, err = call(t, "interface_ip", "eth9")
	assert.ErrorContains(t, err, "there is no interface eth9; the machine has lo, eth0, eth1, tun0")
}
