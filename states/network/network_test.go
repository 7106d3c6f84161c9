package network_test

import (
	"fmt"
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestAnAliasLeavesItsLinkAlone(t *testing.T) {
	m := familytest.BootFor(t, "testdata/random.txtar")
	const look = "ip -4 -brief address show dev lan | tr -s ' ' | sed 's/ $//'"
	const alias = "'lan:1': {network.managed: [type: alias, ipaddr: 192.0.2.2/24, enabled: %t]}"
	m.Applies("lan: {network.managed: [ipaddr: 192.0.2.1/24]}")
	alone := m.Shell(look)
	m.Undoes(fmt.Sprintf(alias, true), look)

	m.Applies(fmt.Sprintf(alias, true))
	m.Shell("sed -i '/lan:1/,$d' /etc/network/interfaces")
	m.Converge(fmt.Sprintf(alias, false))
	m.Prints(look, alone)
}

func TestUndoLowersALinkWhoseStanzaHasMoved(t *testing.T) {
	m := familytest.BootFor(t, "testdata/random.txtar")
	m.Undoes(`first: {network.managed: [name: lan, ipaddr: 192.0.2.2/24]}
moved: {network.managed: [name: lan, ipaddr: 192.0.2.1/24, filename: lan]}`, "ip -brief address show dev lan")
}

// A veth that its hooks make and delete stands for a bond or a VLAN.
func TestARestartedPortStaysInItsBridge(t *testing.T) {
	m := familytest.Boot(t, "ifupdown", "bridge-utils")
	const port = `trunk: {network.managed: [proto: manual, mtu: %d,
  pre_up_cmds: [ip link add trunk type veth peer name far], post_down_cmds: [ip link del trunk]]}`
	const look = "ip -oneline link show dev trunk | grep -oE 'mtu [0-9]+|master br0'"
	m.Applies(fmt.Sprintf(port, 1500))
	m.Applies("br0: {network.managed: [type: bridge, ports: trunk, proto: manual, maxwait: 0]}")
	m.Undoes(fmt.Sprintf(port, 1400), look)
	m.Converge(fmt.Sprintf(port, 1400))
	m.Prints(look, "mtu 1400\nmaster br0")
	m.Fails("bridge-of-sixteen: {network.managed: [type: bridge, proto: manual]}", "at most 15 characters")
}
