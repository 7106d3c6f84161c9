package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

const sshdSLS = `/etc/ssh/sshd_config.d/0.conf: {file.managed: [contents: %s]}
ssh: {service.running: [watch: [/etc/ssh/sshd_config.d/0.conf]]}`

// The node's own view, which must be the same after each lock-out.
const accessOfNode = `iptables -S; nft list ruleset | grep -c hook.output; ip -4 -brief address; ip route; ls /etc/ssh/sshd_config.d; cat /etc/network/interfaces`

func TestALockOutTakesItselfBack(t *testing.T) {
	packages := []string{"iptables", "nftables", "ifupdown"}
	lab := nodetest.NewLab(t, packages...)
	c := controller{lab, nodetest.Build(t), t.TempDir()}
	one, two := lab.Up("one"), lab.Up("two")
	one.Shell("apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y " + strings.Join(packages, " "))
	writeTree(t, c.project, map[string]string{
		"nodes/one.yml": "{}", "nodes/two.yml": "{}", "formulas/nop.sls": "nop: test.nop",
		"formulas/port.sls": `a: {iptables.append: [chain: INPUT, match: state, connstate: ESTABLISHED, jump: ACCEPT]}
b: {iptables.append: [chain: INPUT, protocol: tcp, dport: 222, jump: ACCEPT]}
c: {iptables.append: [chain: INPUT, protocol: tcp, jump: REJECT]}`,
		"formulas/drop.sls": `a: {nftables.table_present: [name: own, family: inet]}
b: {nftables.chain_present: [name: out, table: own, family: inet, table_type: filter, hook: output, priority: 0]}
c: {nftables.append: [table: own, family: inet, chain: out, jump: drop]}
sleep 600: cmd.run`,
		"formulas/root.sls":    strings.Replace(sshdSLS, "%s", "PermitRootLogin no", 1),
		"formulas/moved.sls":   strings.Replace(sshdSLS, "%s", "Port 2222", 1),
		"formulas/address.sls": `eth0: {network.managed: [type: eth, enabled: false, proto: static, ipaddr: 10.9.9.9, netmask: 255.0.0.0]}`,
	})
	before := one.Run("sh", "-c", accessOfNode).Stdout
	for sls, told := range map[string]string{
		"port": "a fresh login fails.*the node has taken the run back", "root": "Permission denied.*the node has taken the run back",
		"drop": "the node takes it back by itself", "address": "the node takes it back by itself",
	} {
		t.Run(sls, func(t *testing.T) {
			one := one.For(t)
			printed := c.apply(t, "--on", "*", sls, "--parallel", "1", "--silence-limit", "5s")
			assert.Regexp(t, `(?s)`+told+`.*two: not started.*status 1$`, printed)
			one.Shell("timeout 60 sh -c 'while pgrep -x gosalt; do sleep 0.1; done'")
			assert.Equal(t, before, one.Run("sh", "-c", accessOfNode).Stdout)
			require.Regexp(t, `status 0$`, c.apply(t, "--on", "one", "nop"))
			assert.NotZero(t, two.For(t).Run("test", "-e", "/var/lib/gosalt/undo").Status)
		})
	}

	t.Run("an intended change of port", func(t *testing.T) {
		moved := []string{"--on", "one", "--set", "gosalt:ssh:port=2222"}
		moving := []string{"--on", "one", "--set", "gosalt:ssh:port=2222", "--set", "gosalt:ssh:former:port=22"}
		assert.Regexp(t, `(?s)one: 2 changed.*status 0$`, c.apply(t, append(moving, "moved")...))
		assert.Regexp(t, `(?s)one: 2 unchanged.*status 0$`, c.apply(t, append(moved, "moved")...))
		assert.Regexp(t, `(?s)service ssh: restarted.*status 0$`, c.run(t, "undo", moving...))
		assert.Regexp(t, `status 0$`, c.apply(t, "--on", "one", "nop"))
	})
}
