package iptables_test

import (
	"fmt"
	"strings"
	"testing"

	"gosalt/internal/dev/familytest"
)

// spellings are rules as people write them, and iptables-save does not.
const spellings = `proto: tcp, syn: true, jump: REJECT
proto: 6, dport: ssh, source: 10.1.2.3/255.0.0.0, jump: ACCEPT, comment: 'a "b" c'
proto: tcp, tcp-flags: ALL NONE, jump: DROP
proto: icmp, icmp-type: echo-request, match: limit, limit: 120/minute, limit-burst: 5, jump: ACCEPT
jump: LOG, log-level: warning, log-prefix: "it's here: "
connstate: 'ESTABLISHED,NEW,RELATED', i: 'eth+', jump: ACCEPT
match: [conntrack, recent], ctstate: NEW, name_: ssh, update: null, seconds: 60, hitcount: 4, jump: DROP
match: mark, mark: 10, jump: MARK, set-mark: 3
protocol: 47, destination: '!192.0.2.1', jump: ACCEPT
protocol: udp, sport: ':1024', dport: '1024:', jump: ACCEPT
protocol: tcp, dports: [http, '443:445'], jump: ACCEPT
protocol: tcp, match: connlimit, connlimit-above: 3, jump: REJECT, reject-with: tcp-reset
match: 'mac,addrtype', mac-source: 'AA:bb:cc:00:00:01', dst-type: local, jump: ACCEPT
match: string, algo: bm, string: '"a b"', jump: DROP
family: ipv6, proto: udp, dport: domain, source: 0.0.0.0/0, jump: REJECT
chain: OUTPUT, match: owner, uid-owner: root, gid-owner: daemon, jump: ACCEPT
table: nat, chain: PREROUTING, proto: tcp, jump: REDIRECT, to-port: 80
table: nat, chain: PREROUTING, proto: tcp, jump: DNAT, to: '192.0.2.1:80'`

func TestAThousandRulesTakeOneListing(t *testing.T) {
	node := familytest.Boot(t, "iptables", "netbase")
	var sls strings.Builder
	for i, rule := range strings.Split(spellings, "\n") {
		if !strings.Contains(rule, "chain:") {
			rule += ", chain: FORWARD"
		}
		fmt.Fprintf(&sls, "spelling%d: {iptables.append: [save: true, %s]}\n", i, rule)
	}
	node.Converge(sls.String())
	node.Shell(`for first in $(seq 1 100 1000); do
			(echo '*filter'; seq -f '-A INPUT -p tcp --dport %g -j ACCEPT' $first $((first + 99)); echo COMMIT) |
				iptables-restore -n
		done
		iptables-save >/etc/iptables/rules.v4
		for program in iptables iptables-save ip6tables ip6tables-save; do
			printf '#!/bin/sh\necho %s >>/run/started\nexec /usr/sbin/%s "$@"\n' $program $program \
				>/usr/local/sbin/$program
			chmod +x /usr/local/sbin/$program
		done`)
	for port := 1; port <= 1000; port++ {
		const rest = "chain: INPUT, proto: tcp, jump: ACCEPT, save: true"
		fmt.Fprintf(&sls, "in%d: {iptables.append: [dport: %d, %s]}\n", port, port, rest)
		fmt.Fprintf(&sls, "out%d: {iptables.delete: [dport: %d, %s]}\n", port, port+2000, rest)
	}
	node.Unchanged(sls.String())
	node.Prints("cat /run/started", "iptables-save\nip6tables-save")
}

func TestDeletingWhatIptablesSpellsOtherwiseOrHasLost(t *testing.T) {
	node := familytest.Boot(t, "iptables", "ipset")
	node.Shell("iptables -A INPUT -p tcp -m multiport --dport 80 -j ACCEPT")
	node.Unchanged(`set: {iptables.delete: [chain: INPUT, match-set: gone src, jump: ACCEPT]}
chain: {iptables.delete: [chain: INPUT, goto: gone]}`)
	node.Converge("web: {iptables.delete: [chain: INPUT, proto: tcp, match: multiport, dport: 80, jump: ACCEPT]}")
}

func TestATableOfNftIsNoEmptyOne(t *testing.T) {
	node := familytest.Boot(t, "iptables", "nftables")
	node.Shell("iptables -A INPUT -p udp -j DROP; nft 'add rule ip filter INPUT ct state new accept'")
	node.Fails(`flush: iptables.flush
delete: {iptables.delete: [chain: INPUT, proto: udp, jump: DROP]}
save: {iptables.append: [table: raw, chain: OUTPUT, jump: ACCEPT, save: true]}`, "cannot list the table filter")
	node.Converge("other: {iptables.append: [table: raw, chain: OUTPUT, jump: ACCEPT]}")
}
