package sysctl_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestOnARealKernel(t *testing.T) {
	m := familytest.Boot(t)
	m.Converge(`net.ipv4.ip_default_ttl: {sysctl.present: [value: 99]}`)
	m.Fails(`net.ipv4.ip_default_ttl: {sysctl.present: [value: many]}`, "invalid argument")
	m.Fails(`net.ipv4.no_such: {sysctl.present: [value: 1]}`, "does not exist")
	m.Prints("sysctl -n net.ipv4.ip_default_ttl; grep = /etc/sysctl.d/99-salt.conf", "99\nnet.ipv4.ip_default_ttl = 99")
	m.Converge(`net.ipv4.ip_local_port_range: {sysctl.present: [value: 20000]}`)
}
