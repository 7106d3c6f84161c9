package sysctl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSameValue(t *testing.T) {
	assert.True(t, sameValue("1024\t65535", "1024  65535"))
	assert.True(t, sameValue("16", "0x10"))
	assert.False(t, sameValue("1", "1 1"))
}

func TestTheKernelSortsAndJoinsPorts(t *testing.T) {
	ports := Setting{"net.ipv4.ip_local_reserved_ports", "9000,8080,8081"}
	assert.True(t, ports.isShownAs("8080-8081,9000"))
	assert.False(t, ports.isShownAs("8080-8082,9000"))
	assert.False(t, ports.isShownAs(""))
}

func TestOnlyAListOfNumbersCanBeGivenInPart(t *testing.T) {
	assert.True(t, Setting{"kernel.printk", "3 4"}.isShownAs("3\t4\t1\t7"))
	assert.False(t, Setting{"kernel.printk", "4"}.isShownAs("3\t4\t1\t7"))
	assert.False(t, Setting{"kernel.printk", ""}.isShownAs("3\t4\t1\t7"))
	assert.False(t, Setting{"net.ipv4.tcp_allowed_congestion_control", "reno"}.isShownAs("reno cubic"))
}

func FuzzPathStaysInTheKernel(f *testing.F) {
	f.Add("-net.ipv4.conf.eth0/100.forwarding = 1")
	f.Add("net/../../x=1")
	f.Fuzz(func(t *testing.T, line string) {
		if path, err := pathOf(parseSetting(line).Name); err == nil {
			assert.True(t, root.Holds(path))
		}
	})
}
