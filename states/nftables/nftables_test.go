package nftables_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndoKeepsTheRulesOfIptables(t *testing.T) {
	m := familytest.Boot(t, "nftables", "iptables")
	m.Shell(`iptables -A INPUT -i lan -m recent --update --seconds 60 -j DROP
iptables -A FORWARD -m comment --comment theirs -m conntrack --ctstate NEW -j ACCEPT`)
	m.Undoes(`
own: nftables.chain_present
web: {nftables.append: [chain: INPUT, proto: tcp, dport: 80, jump: accept]}
mail: {nftables.insert: [chain: INPUT, proto: tcp, dport: 25, jump: accept]}
policy: {nftables.set_policy: [chain: FORWARD, policy: drop]}`, "nft --stateless list ruleset 2>&1; iptables -S 2>&1 || true")
}
