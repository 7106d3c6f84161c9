package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// controller runs gosalt on a lab's hub.
type controller struct {
	lab             *nodetest.Lab
	gosalt, project string
}

func (c controller) apply(t *testing.T, arguments ...string) string {
	t.Helper()
	return c.run(t, "apply", arguments...)
}

// run returns both streams, with the exit status as their last line.
func (c controller) run(t *testing.T, command string, arguments ...string) string {
	t.Helper()
	lab := c.lab.For(t)
	return lab.Testnode(append([]string{"hub", "sh", "-c", `"$@" 2>&1; echo "status $?"`, "sh",
		c.gosalt, command, "-C", c.project, "--ssh-config", lab.Testnode("ssh-config")}, arguments...)...)
}

func TestFleetOverOpenSSH(t *testing.T) {
	lab := nodetest.NewLab(t)
	c := controller{lab, nodetest.Build(t), t.TempDir()}
	one, two := lab.Up("one"), lab.Up("two")
	writeTree(t, c.project, map[string]string{
		"nodes/one.yml": "parameters: {password: password-of-one}",
		"nodes/two.yml": "parameters: {password: password-of-two, gosalt: {ssh: {user: deploy}}}",
		"formulas/mark.sls": `/etc/mark:
  file.managed: [{contents: "{{ grains.id }} on {{ grains.nodename }} as {{ salt['cmd.run']('id -un') }}, {{ pillar.password | length }}"}]`,
		"formulas/slow.sls": `slow: {cmd.run: [{name: "touch /run/began; until [ -e /run/go-on ]; do sleep 0.1; done; touch /run/ended"}]}
touch /run/next: cmd.run`,
		"formulas/big.sls": "/srv/small/file: {file.managed: [{source: salt://big}]}",
		"formulas/big":     strings.Repeat("new\n", 100_000),
	})
	two.Shell("useradd -m deploy; cp -r /root/.ssh ~deploy/; chown -R deploy ~deploy/.ssh")

	t.Run("a user without sudo", func(t *testing.T) {
		assert.Regexp(t, `(?s)sudo: a password is required.*two: failed.*status 1$`, c.apply(t, "--on", "two", "mark"))
	})
	t.Run("sudo wants a password and a terminal", func(t *testing.T) {
		two := two.For(t)
		two.Shell(`echo deploy:open-sesame | chpasswd; sed -i '1i umask 077' ~deploy/.bashrc
			printf 'Defaults requiretty, use_pty\ndeploy ALL=(ALL) ALL\n' >/etc/sudoers.d/deploy`)
		writeTree(t, c.project, map[string]string{"right": "open-sesame\r\n", "wrong": "shut"})
		assert.Regexp(t, `(?s)sudo does not take the password.*status 1$`,
			c.apply(t, "--on", "two", "mark", "--sudo-password-file", c.project+"/wrong"))
		assert.Regexp(t, `(?s)two: 1 changed.*status 0$`, c.apply(t, "--on", "two", "mark", "--sudo-password-file", c.project+"/right"))
		assert.Equal(t, "644", two.Shell("stat -c %a /etc/mark; rm /etc/mark"))
		assert.Regexp(t, `command=apply result=ok user=\S+ from=\S+ commit="" dirty=false changed=1`, two.Shell("journalctl -t gosalt -o cat"))
		assert.NotContains(t, two.Shell("journalctl -o cat"), "open-sesame")

		typed := lab.For(t).Testnode("hub", "sh", "-c", `(sleep 2; echo open-sesame) | script -qec "$*" /dev/null`, "sh",
			c.gosalt, "call", "-C", c.project, "--ssh-config", lab.Testnode("ssh-config"), "--on", "two", "cmd.run", "whoami")
		assert.Regexp(t, `(?s)Password for sudo on the nodes:.*root`, typed)

		two.Shell("printf 'Defaults requiretty\ndeploy ALL=(ALL) NOPASSWD: ALL\n' >/etc/sudoers.d/deploy")
		assert.Regexp(t, `(?s)two: 1 would change.*status 0$`, c.apply(t, "--on", "two", "mark", "--test"))
	})
	two.Shell("echo 'deploy ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/deploy")

	t.Run("a disk too full for gosalt", func(t *testing.T) {
		one := one.For(t)
		one.Shell("mount -t tmpfs -o size=1m tmpfs /var/cache")
		assert.Regexp(t, `(?s)cannot send gosalt.*No space left on device.*status 1$`, c.apply(t, "--on", "one", "mark"))
		assert.Empty(t, one.Shell("find /var/cache -type f; umount /var/cache"))
	})

	t.Run("root and a sudo user", func(t *testing.T) {
		assert.Regexp(t, `(?s)one, two: 1 changed.*status 0$`, c.apply(t, "--on", "*", "mark"))
		assert.Regexp(t, `(?s)one, two: 1 unchanged.*status 0$`, c.apply(t, "--on", "*", "mark", "--exit-code"))
		for _, node := range []*nodetest.Node{one.For(t), two.For(t)} {
			assert.Equal(t, node.Name+" on "+node.Name+" as root, 15", node.Shell("cat /etc/mark"))
			assert.Empty(t, node.Shell("find /var/cache/gosalt-fleet -perm /077 -o ! -user root"))
			assert.Empty(t, node.Run("grep", "-rl", "password-of-", "/var/cache/gosalt-fleet", "/var/lib/gosalt", "/var/log", "/tmp", "/etc", "/home", "/root").Stdout)
		}
	})

	t.Run("a disk too full for a state", func(t *testing.T) {
		one := one.For(t)
		one.Shell("mkdir /srv/small; mount -t tmpfs -o size=64k tmpfs /srv/small; echo old >/srv/small/file")
		assert.Regexp(t, `(?s)no space left on device.*one: 1 failed.*status 1$`, c.apply(t, "--on", "one", "big"))
		assert.Equal(t, "file\nold", one.Shell("ls -A /srv/small; cat /srv/small/file"))
	})

	t.Run("hostile names", func(t *testing.T) {
		bait := filepath.Join(t.TempDir(), "bait")
		t.Setenv("BAIT", bait)
		names := []string{"-oProxyCommand=touch $BAIT", "a;touch $BAIT", "$(touch $BAIT)", "\x1b[2Jb"}
		for _, name := range names {
			writeTree(t, c.project, map[string]string{"nodes/" + name + ".yml": "parameters: {password: x}"})
			defer os.Remove(filepath.Join(c.project, "nodes", name+".yml"))
		}
		printed := c.apply(t, "--on", "*", "mark", "--max-failures", "4")
		assert.Equal(t, 2*len(names), strings.Count(printed, "is no host name or address"), "at once, and in the report")
		assert.Contains(t, printed, "6 nodes: 2 ok, 4 failed")
		assert.NotContains(t, printed, "\x1b")
		// With an address, such a name is only a name.
		writeTree(t, c.project, map[string]string{"formulas/name.sls": "/etc/name: {file.managed: [{contents: {{ grains.id | json }} }]}"})
		assert.Regexp(t, `status 0$`, c.apply(t, "--on", "a*", "name", "--set", "gosalt:ssh:host=one"))
		assert.Equal(t, names[1], one.For(t).Shell("cat /etc/name"))
		assert.NoFileExists(t, bait)
	})

	t.Run("cut off in mid-run", func(t *testing.T) {
		one, link := one.For(t), "host"+strings.TrimPrefix(one.Address, "10.77.0.")
		cut := make(chan struct{})
		go func() {
			defer close(cut)
			one.Run("timeout", "30", "sh", "-c", "until [ -e /run/began ]; do sleep 0.1; done")
			lab.Testnode("hub", "ip", "link", "set", link, "down")
		}()
		assert.Regexp(t, `(?s)the connection was lost: no sign of life for 4s.*one: lost.*status 1$`, c.apply(t, "--on", "one", "slow", "--silence-limit", "4s"))
		<-cut
		// The node ends the state at hand, starts no other, and lets go of its lock.
		one.Shell("sleep 2; touch /run/go-on; timeout 30 sh -c 'while pgrep -x gosalt; do sleep 0.1; done'; test -e /run/ended; test ! -e /run/next")

		assert.Regexp(t, `(?s)one: unreachable\ntwo: 1 unchanged\n.*status 1$`, c.apply(t, "--on", "*", "mark", "--silence-limit", "4s"))
		lab.Testnode("hub", "ip", "link", "set", link, "up")
		assert.Regexp(t, `(?s)one: 2 changed.*status 0$`, c.apply(t, "--on", "one", "slow"))
	})

	t.Run("sshd is down", func(t *testing.T) {
		one.For(t).Shell("systemctl stop ssh")
		assert.Regexp(t, `(?s)Connection refused.*one: unreachable\ntwo: 1 unchanged\n.*status 1$`, c.apply(t, "--on", "*", "mark"))
	})

	t.Run("a changed host key", func(t *testing.T) {
		two := two.For(t)
		two.Shell("cd /etc/ssh; rm /etc/mark ssh_host_*; ssh-keygen -q -t ed25519 -N '' -f ssh_host_ed25519_key; systemctl restart ssh")
		assert.Regexp(t, `(?s)HOST IDENTIFICATION HAS CHANGED.*two: unreachable.*status 1$`, c.apply(t, "--on", "two", "mark"))
		require.NotZero(t, two.Run("test", "-e", "/etc/mark").Status)
	})
}

func TestFleetBuildsACluster(t *testing.T) {
	cluster := newClusterLab(t, "ctl01", "wrk01", "wrk02")
	for _, node := range cluster.nodes {
		node.Shell("rm -f /usr/local/bin/gosalt")
	}
	cluster.mustControl("apply", "--on", "*", "kubernetes.runtime")
	cluster.importImages(cluster.nodes...)

	printed := cluster.mustControl("apply", "--on", "*")
	require.Regexp(t, `(?s)Stage 1: 1 node.*Stage 2: 2 nodes.*3 nodes: 3 ok.*status 0$`, printed)
	cluster.deploy("wrk01", "wrk02")
	cluster.awaitService()
	cluster.reached("the Service answers")
	cluster.mustControl("apply", "--on", "*", "--exit-code")
	for _, node := range cluster.nodes {
		assert.Empty(t, node.Run("sh", "-c", "command -v python3 gosalt; grep -rlE 'AGE-SECRET-KEY-(PQ-)?1[A-Z0-9]{50}' /etc /root /var/lib/gosalt /var/cache/gosalt-fleet").Stdout)
	}
	assert.Equal(t, "ca.crt", cluster.nodes[1].Shell("ls /etc/kubernetes/pki"))
}

func TestFleetPullsByTimer(t *testing.T) {
	node := nodetest.Boot(t)
	for _, unit := range []string{"gosalt-pull.service", "gosalt-pull.timer"} {
		node.Copy(filepath.Join(nodetest.Root(), "docs/units", unit), "/etc/systemd/system")
	}
	// Installing git would take longer than all the rest.
	node.WriteFile("/usr/local/bin/git", `#!/bin/sh
		mkdir -p nodes formulas; echo 'applications: [site]' >nodes/node1.yml; echo "echo $* >>/run/pulled: cmd.run" >>formulas/site.sls`)
	node.Shell(`chmod 755 /usr/local/bin/git; mkdir /srv/gosalt
		systemd-analyze verify gosalt-pull.timer; systemctl enable --now gosalt-pull.timer; systemctl start gosalt-pull.service`)
	assert.Equal(t, "pull --quiet --ff-only\nsubmodule --quiet update --init --recursive", node.Shell("cat /run/pulled"))
	assert.Contains(t, node.Shell("systemctl list-timers gosalt-pull.timer"), "1 timers listed")
}

func TestFleetGoesOnWithoutANode(t *testing.T) {
	lab := nodetest.NewLab(t)
	c := controller{lab, nodetest.Build(t), t.TempDir()}
	files := map[string]string{"formulas/site.sls": `/etc/peers: {file.managed: [{contents: "{{ pillar.release }}: ` +
		`{{ salt['mine.get']('*', 'test.ping') | sort | join(' ') }}"}]}`}
	var nodes []*nodetest.Node
	for _, name := range []string{"a", "b", "c", "d"} {
		nodes = append(nodes, lab.Up(name))
		files["nodes/"+name+".yml"] = "{classes: [site], applications: [site]}"
	}
	release := func(number string) {
		files["classes/site.yml"] = "parameters: {release: " + number + ", mine_functions: {test.ping: []}, gosalt: {rollout: {batch: 1}}}"
		writeTree(t, c.project, files)
		lab.Testnode("hub", "sh", "-ec", `cd "$0"; git init -q; git add .; git -c user.name=T -c user.email=t@example.com commit -qm x`, c.project)
	}
	release("1")
	require.Regexp(t, `4 nodes: 4 ok`, c.apply(t, "--on", "*"))

	link := "host" + strings.TrimPrefix(nodes[1].Address, "10.77.0.")
	lab.Testnode("hub", "ip", "link", "set", link, "down")
	release("2")
	printed := c.apply(t, "--on", "*", "--skip-unreachable", "--silence-limit", "4s")
	assert.Regexp(t, `(?s)b is unreachable: this run uses its mine of.*4 nodes: 3 ok, 1 unreachable`, printed)
	assert.Equal(t, "2: a b c d", nodes[3].Shell("cat /etc/peers"))
	assert.Contains(t, c.run(t, "status", "--on", "*", "--silence-limit", "4s"), "3 ok, 1 unreachable (b)")

	lab.Testnode("hub", "ip", "link", "set", link, "up")
	assert.Contains(t, c.run(t, "status", "--on", "*"), "3 ok, 1 behind (b)")
	assert.Regexp(t, `(?s)b: 1 changed.*status 0$`, c.apply(t, "--on", "*"))
	assert.Regexp(t, `4 nodes: 4 ok\nstatus 0$`, c.run(t, "status", "--on", "*", "--exit-code"))

	for _, unit := range []string{"gosalt-drift.service", "gosalt-drift.timer"} {
		nodes[0].Copy(filepath.Join(nodetest.Root(), "docs/units", unit), "/etc/systemd/system")
	}
	nodes[0].Shell("ln -sf /bin/true /usr/local/bin/git; ln -sf /bin/echo /usr/local/bin/gosalt; mkdir /srv/gosalt")
	nodes[0].Shell("systemd-analyze verify gosalt-drift.timer; systemctl start gosalt-drift.service; journalctl --sync")
	assert.Contains(t, nodes[0].Shell("journalctl -o cat"), "apply --on * --drift")
}
