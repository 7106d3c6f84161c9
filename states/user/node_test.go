package user_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/dev/nodetest"
)

func TestTheShadowToolsOnANode(t *testing.T) {
	node := nodetest.Boot(t, "strace")

	t.Run("a lock is cleared only if its tool is dead", func(t *testing.T) {
		node := node.For(t)
		node.Shell(": >/etc/passwd.lock; gosalt call --local user.add ada")
		refused := node.Run("sh", "-c", `printf '1\0' >/etc/group.lock; gosalt call --local group.add late; rm /etc/group.lock`)
		assert.Contains(t, refused.Stdout+refused.Stderr, "lock")
		assert.NotContains(t, node.Shell("cat /etc/group"), "late")
	})

	t.Run("a chage without a minimum age sets the rest", func(t *testing.T) {
		node := node.For(t)
		node.WriteFile("/usr/local/sbin/chage", `#!/bin/sh
case " $* " in *' -m '*) /usr/bin/chage --help | grep -v mindays >&2; exit 2; esac
exec /usr/bin/chage "$@"
`)
		node.Shell("chmod 755 /usr/local/sbin/chage")
		defer node.Shell("rm /usr/local/sbin/chage")
		result := node.Run(strings.Fields("gosalt call --local --out=json state.single user.present ada mindays=1 maxdays=90")...)
		assert.Contains(t, result.Stdout, "has no minimum age of a password; leave out mindays")
		assert.Regexp(t, `"changes": \{\s*"max": 90\s*\}`, result.Stdout)
		assert.Contains(t, result.Stdout, `"result": false`)
	})

	t.Run("a change that is killed at any point is finished", func(t *testing.T) {
		node := node.For(t)
		script, err := os.ReadFile("testdata/kills.sh")
		require.NoError(t, err)
		node.WriteFile("/srv/kills.sh", string(script))
		node.Shell("apt-get update -qq; apt-get install -qq -y strace")
		kills := strings.Count(node.Shell("sh /srv/kills.sh 7"), "killed")
		assert.Greater(t, kills, 60)
		t.Log(kills, "kills")
	})
}

func TestUndoFinishesAUserThatAKilledUndoHasHalfMade(t *testing.T) {
	m := familytest.Boot(t)
	const look = "grep ^ann: /etc/passwd /etc/shadow /etc/subuid"
	before := m.Shell("useradd -p hash ann; " + look)
	m.Applies("ann: user.absent")
	// This useradd ends as one does that is killed between its first two files.
	m.WriteFile("/usr/local/sbin/useradd", "#!/bin/sh\n/usr/sbin/useradd \"$@\"\nsed -i /^ann:/d /etc/shadow /etc/subuid\nrm \"$0\"\nkill -9 $PPID\n")
	m.Shell("chmod 755 /usr/local/sbin/useradd; ! gosalt undo; ! grep ^ann: /etc/shadow; gosalt undo")
	m.Prints(look, before)
}

func TestUndoOfAUserWhoseGroupIDAnotherHasTaken(t *testing.T) {
	m := familytest.Boot(t)
	m.Shell("groupadd -g 2001 bob; groupadd -g 2002 ann; useradd -u 2001 -g bob bob; useradd -u 2002 -g ann ann; useradd -u 2000 cid")
	m.Undoes("ann: user.absent\nbob: user.absent\nagain: {user.present: [name: ann]}", "grep -hE '^(ann|bob):' /etc/passwd /etc/group | sort")
}

func TestUndoLeavesAUserThatWasChangedSince(t *testing.T) {
	m := familytest.Boot(t)
	const look = "grep -h ^jo: /etc/passwd /etc/shadow /etc/group; ls -A /home/jo"
	for name, history := range map[string]struct{ sls, attempt string }{
		"after the run":       {"jo: user.present", ":"},
		"after a killed run":  {"jo: user.present\nkill -9 $PPID: cmd.run", ":"},
		"after a failed undo": {"jo: user.present\nmkdir /tmp/once: {cmd.run: [onchanges: [jo]]}", "! gosalt undo; useradd -m jo"},
	} {
		m.WriteFile("/srv/salt/main.sls", history.sls)
		m.Run("gosalt", "call", "--local", "state.apply", "main")
		m.Shell(history.attempt + "; echo jo:secret | chpasswd")
		before := m.Shell(look)
		assert.Contains(t, m.Run("gosalt", "undo").Stdout, "user jo: left alone", name)
		assert.Equal(t, before, m.Shell(look), name)
		m.Shell("userdel -r jo")
	}
}

func TestUndoLeavesTheGroupOfAUserThatStays(t *testing.T) {
	m := familytest.Boot(t)
	m.Applies("team: group.present\njo: {user.present: [gid: team]}")
	m.Shell("echo jo:secret | chpasswd")
	undone := m.Run("gosalt", "undo")
	assert.Contains(t, undone.Stdout, "group team: left alone: it is the primary group of user jo")
	assert.NotContains(t, undone.Stderr, "once more")
}

func TestUndoBringsBackCapabilities(t *testing.T) {
	m := familytest.Boot(t, "libcap2-bin")
	m.Shell("cp /bin/true /srv/tool; setcap cap_net_raw+ep /srv/tool")
	m.Undoes("/srv/tool: {file.managed: [user: daemon, replace: false]}", "getcap /srv/tool; stat -c %U /srv/tool")
	m.Undoes("/srv/tool: {file.managed: [contents: x]}", "getcap /srv/tool; cksum /srv/tool")
}
