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
