package pkg_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

var (
	roles = flag.Int("roles", 6, "how many random roles to install both ways")
	// The repository of the roles from 100 has equal providers.
	firstRole = flag.Int("first-role", 100, "the seed of the first, a multiple of 20")
)

const universe = 30

// randomRepository has packages that need, recommend, provide and exclude each other. Some make an account and a unit,
// and some write down which packages, files and answers they find.
func randomRepository(random *rand.Rand) (script string) {
	other := func() string { return fmt.Sprint("r", random.IntN(universe)) }
	for i := range universe {
		name := fmt.Sprint("r", i)
		earlier := func() string { return fmt.Sprint("r", random.IntN(max(i, 1))) }
		control := []string{
			"", "", "", "Depends: " + earlier(), "Depends: " + earlier() + " | " + earlier(), "Recommends: " + other(),
			"Provides: virtual", "Depends: virtual | r1", "Conflicts: " + other(),
		}[random.IntN(9)*min(i/2, 1)]
		postinst := []string{
			"", "", "", "", "",
			"useradd -r $name; systemctl --root=/ enable $name",
			"{ ls /usr/share/r /etc/r; getent passwd r-admin; echo get r/answer | debconf-communicate; } >/var/lib/r/$name; true",
		}[random.IntN(7)]
		script += fmt.Sprintf(`name=%s; SCRIPTS=$(mktemp -d); chmod 755 $SCRIPTS; mkdir -p $SCRIPTS/usr/share/r $SCRIPTS/usr/lib/systemd/system
			touch $SCRIPTS/usr/share/r/$name; printf '[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=r.target\n' >$SCRIPTS/usr/lib/systemd/system/$name.service
			POSTINST="%s" deb $name 1.0 %s
`, name, postinst, map[bool]string{true: "'" + control + "'"}[control != ""])
	}
	return script
}

func randomRole(random *rand.Rand) (sls string, count int) {
	count = 3 + random.IntN(5)
	name := func() string { return fmt.Sprint("r", random.IntN(universe)) }
	for i := range count {
		state := "pkg.installed: [name: " + name() + "]"
		if others := []string{
			"pkg.installed: [pkgs: [" + name() + ", " + name() + "]]",
			"pkg.installed: [name: unknown]",
			"pkg.installed: [name: " + name() + ", install_recommends: false]",
			"pkg.removed: [name: " + name() + "]",
			"file.managed: [name: /etc/r/" + name() + ", contents: x]",
			"user.present: [name: r-admin, system: true, createhome: false]",
			"debconf.set: [name: r, data: {r/answer: {type: string, value: " + name() + "}}]",
			"cmd.run: [name: 'ls /usr/share/r >/var/lib/r/seen; true']",
		}; random.IntN(3) == 0 {
			state = others[random.IntN(len(others))]
		}
		sls += fmt.Sprintf("s%d: {%s}\n", i, state)
	}
	return sls, count
}

const (
	describe = `dpkg-query -W -f '${Package} ${Status}\n' 'r[0-9]*' | grep -v not-installed || true
		apt-mark showauto 'r[0-9]*'; grep -E '^r[0-9-]' /etc/passwd /etc/group; grep -rs '' /var/lib/r /etc/r; ls /etc/systemd/system/r.target.wants; ls -d /tmp/gosalt*`
	reset = `dpkg-query -W -f '${Package}\n' 'r[0-9]*' | xargs -r dpkg --purge; sed -i '/^r[0-9-]/d' /etc/passwd /etc/shadow /etc/group /etc/gshadow
		echo purge | debconf-communicate r; rm -rf /var/lib/r /etc/r /etc/systemd/system/r.target.wants /var/lib/apt/extended_states; mkdir /var/lib/r /etc/r`
)

// TestJoinedRunsLeaveTheSameMachine compares one run of a role with a run for each of its states, in which nothing is done ahead.
func TestJoinedRunsLeaveTheSameMachine(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t))
	s.Shell(`echo 'deb [trusted=yes] copy:/srv/repo ./' >/etc/apt/sources.list; rm /etc/apt/apt.conf.d/90testnode`)
	transactions := map[bool]int{}
	for seed := *firstRole; seed < *firstRole+*roles; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		if seed%20 == 0 {
			s.Shell(debs + "rm -rf $REPO; apt-get clean\n" + randomRepository(random))
		}
		sls, count := randomRole(random)
		s.WriteFile("/srv/salt/main.sls", sls)
		outcomes := map[bool]string{}
		for _, joined := range []bool{false, true} {
			calls := []string{"state.apply main"}
			if !joined {
				calls = nil
				for i := range count {
					calls = append(calls, fmt.Sprintf("state.sls_id s%d main", i))
				}
			}
			s.Run("sh", "-c", reset+"; : >/var/log/apt/history.log")
			for _, call := range calls {
				var run struct{ Local nodetest.Results }
				printed := s.Run(append([]string{"gosalt", "call", "--local", "--out=json"}, strings.Fields(call)...)...).Stdout
				require.NoError(t, json.Unmarshal([]byte(printed), &run), printed)
				outcomes[joined] += verdicts(run.Local)
			}
			outcomes[joined] += s.Run("sh", "-c", describe).Stdout
			transactions[joined] += strings.Count(s.Shell("cat /var/log/apt/history.log"), "Start-Date")
		}
		assert.Equal(t, outcomes[false], outcomes[true], "seed %d\n%s", seed, sls)
	}
	assert.Less(t, transactions[true], transactions[false])
	t.Log(transactions[true], "transactions in place of", transactions[false])
}

func verdicts(results nodetest.Results) string {
	var lines []string
	for tag, result := range results {
		var changes map[string]json.RawMessage
		_ = json.Unmarshal(result.Changes, &changes) // none is empty
		lines = append(lines, fmt.Sprintln(strings.Split(tag, "_|-")[1], *result.Result, slices.Sorted(maps.Keys(changes))))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func TestAPackageWaitsForOneThatMayFailToUnpack(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t))
	s.Shell(debs + `echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list; deb later 1.0
		SCRIPTS=$(mktemp -d); chmod 755 $SCRIPTS; touch $SCRIPTS/contested; deb holder 1.0; deb clashing 1.0
		apt-get update -qq; apt-get install -qq holder`)
	s.Apply("clashing: pkg.installed\nlater: {pkg.installed: [require: [clashing]]}", "clashing failed; later failed")
	s.Apply("clashing: {pkg.installed: [failhard: true]}\nlater: pkg.installed", "clashing failed")
	assert.NotContains(t, s.Run("dpkg-query", "-W", "later").Stdout, "1.0")
}
