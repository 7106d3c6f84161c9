package familytest

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

var kills = flag.Int("kills", 30, "how many runs to kill")

// victim is a change to kill. In each text, @ stands for the round, and ^ for the one before.
type victim struct {
	name string
	// prepare and verify are scripts. The real programs judge the result.
	prepare, sls, verify string
	usual                time.Duration
	round                int
}

func victims() []*victim {
	return []*victim{{
		name: "files",
		sls: `{% for i in range(5) %}
/srv/files/@/{{ i }}: {file.managed: [contents: '@', makedirs: true, mode: 640, user: daemon]}
{% endfor %}
/srv/files/^: file.absent
react: {cmd.run: [name: echo @ >/srv/reacted, onchanges: [/srv/files/@/0]]}`,
		verify: `test "$(cat /srv/reacted)" = @; test "$(ls -A /srv/files)" = @; test "$(find /srv/files/@ -type f -user daemon -perm 640 | wc -l)" = 5`,
	}, {
		name: "packages",
		prepare: `for name in kept new@; do
				rm -rf /tmp/deb; mkdir -p /tmp/deb/DEBIAN /tmp/deb/opt/$name; cd /tmp/deb
				printf 'Package: %s\nVersion: @\nArchitecture: all\nMaintainer: none\nDescription: none\n' $name >DEBIAN/control
				for script in preinst postinst prerm; do printf '#!/bin/sh\nsleep 0.02\n' >DEBIAN/$script; chmod 755 DEBIAN/$script; done
				for i in 1 2 3; do echo @ >opt/$name/$i; done
				dpkg-deb --build /tmp/deb /srv/$name-@.deb
			done`,
		sls: `install: {pkg.installed: [refresh: false, sources: [kept: /srv/kept-@.deb, new@: /srv/new@-@.deb]]}
new^: pkg.purged`,
		verify: `test -z "$(dpkg --audit)"; test "$(dpkg-query -W -f '${Status} ${Version}' kept)" = 'install ok installed @'
			test "$(cat /opt/kept/3 /opt/new@/3)" = "$(printf '@\n@')"; test ! -e /opt/new^`,
	}, {
		name: "accounts",
		sls: `team@: group.present
user@: {user.present: [groups: [team@, adm], shell: /bin/sh, password: '$6$salt$hash@', maxdays: 90]}
user^: {user.absent: [purge: true]}
team^: group.absent`,
		verify: `test "$(id -nG user@)" = 'user@ adm team@'; grep -qF 'user@:$6$salt$hash@:' /etc/shadow; grpck -r
			test "$(stat -c %U /home/user@/.profile)" = user@; test ! -e /home/user^
			test "$(cat /etc/passwd /etc/shadow /etc/group /etc/gshadow | grep -cwE 'user^|team^')" = 0`,
	}, {
		name: "cron",
		sls: `job: {cron.present: [name: echo @, identifier: job, minute: 5, user: daemon]}
ROUND: {cron.env_present: [value: '@', user: daemon]}`,
		verify: `test "$(crontab -u daemon -l | grep -cE 'echo @$|ROUND=@$')" = 2; test "$(crontab -u daemon -l | grep -c echo)" = 1`,
	}, {
		name: "git",
		prepare: `git init -q -b main /srv/origin; cd /srv/origin; for i in $(seq 100); do echo @ >$i; done
			git add -A; git -c user.name=a -c user.email=a commit -qm @; rm -rf /srv/clone^`,
		sls: `kept: {git.latest: [name: /srv/origin, target: /srv/kept]}
fresh: {git.latest: [name: /srv/origin, target: /srv/clone@]}`,
		verify: `for clone in /srv/kept /srv/clone@; do
				test "$(git -C $clone rev-parse HEAD)" = "$(git -C /srv/origin rev-parse HEAD)"
				test -z "$(git -C $clone status --porcelain)"; test "$(cat $clone/100)" = @
			done`,
	}}
}

// TestKilledRunsConverge kills runs at random moments, every other time with all that they have started.
// The next run must finish the work, and the one after it must be quiet.
func TestKilledRunsConverge(t *testing.T) {
	if !nodetest.Inside() {
		node := nodetest.Boot(t, "cron", "git")
		(&scenario{packages: []string{"cron", "git"}}).prepare(node)
		t.Log(node.RunTest("^"+t.Name()+"$", nil, fmt.Sprint("-kills=", *kills), fmt.Sprint("-seed=", *firstSeed)))
		return
	}
	dir, all := t.TempDir(), victims()
	require.NoError(t, os.Mkdir(dir+"/formulas", 0o755))
	require.NoError(t, os.WriteFile(dir+"/gosalt.yml", nil, 0o644))
	random := rand.New(rand.NewPCG(uint64(*firstSeed), 0))
	for _, v := range all {
		v.next(t, dir)
		start := time.Now()
		v.run(t, dir, "the first run")
		v.usual = time.Since(start)
	}
	for killed := 0; killed < *kills; {
		v := all[killed%len(all)]
		v.next(t, dir)
		withChildren := killed/len(all)%2 == 0
		if v.kill(t, dir, time.Duration(random.Int64N(int64(v.usual))), withChildren) {
			killed++
		}
		label := fmt.Sprintf("round %d of %s, with children: %t", v.round, v.name, withChildren)
		v.run(t, dir, label)
		v.shell(t, v.verify, label)
		v.run(t, dir, "the run after "+label, "--exit-code")
	}
}

func (v *victim) fill(text string) string {
	return strings.NewReplacer("@", strconv.Itoa(v.round), "^", strconv.Itoa(v.round-1)).Replace(text)
}

func (v *victim) shell(t *testing.T, script, label string) {
	output, err := exec.Command("sh", "-exc", v.fill(script)).CombinedOutput()
	require.NoError(t, err, "%s\n%s", label, output)
}

func (v *victim) next(t *testing.T, dir string) {
	v.round++
	v.shell(t, v.prepare, "preparing "+v.name)
	require.NoError(t, os.WriteFile(dir+"/formulas/"+v.name+".sls", []byte(v.fill(v.sls)), 0o644))
}

func (v *victim) run(t *testing.T, dir, label string, flags ...string) {
	output, err := exec.Command("gosalt", append([]string{"apply", v.name, "-C", dir}, flags...)...).CombinedOutput()
	require.NoError(t, err, "%s\n%s", label, output)
}

// kill reports whether the run was still going. One that had ended shortens the span of later kills.
func (v *victim) kill(t *testing.T, dir string, after time.Duration, withChildren bool) bool {
	if kill(t, exec.Command("gosalt", "apply", v.name, "-C", dir), after, withChildren) {
		return true
	}
	v.usual = (v.usual + after) / 2
	return false
}

func kill(t *testing.T, run *exec.Cmd, after time.Duration, withChildren bool) (wasRunning bool) {
	mark := fmt.Sprintf("KILLED_RUN=%d.", time.Now().UnixNano())
	run.Env = append(os.Environ(), mark)
	require.NoError(t, run.Start())
	time.Sleep(after)
	require.NoError(t, run.Process.Kill())
	for more := withChildren; more; {
		more = killMarked(mark)
	}
	_ = run.Wait() // its state tells
	return !run.ProcessState.Exited()
}

// killMarked kills the processes that have inherited a variable, and reports whether there were any.
func killMarked(variable string) (found bool) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range environments {
		environment, _ := os.ReadFile(file)
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		if bytes.Contains(environment, []byte(variable)) && syscall.Kill(pid, syscall.SIGKILL) == nil {
			found = true
		}
	}
	return found
}
