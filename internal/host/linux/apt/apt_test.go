package apt

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
)

func entry(name, status, arch string) string {
	return fmt.Sprintf("Package: %s\nStatus: %s\nArchitecture: %s\nVersion: 1\nDescription: a\n Version: 2\n\n", name, status, arch)
}

func TestParseStatus(t *testing.T) {
	db := parseStatus(entry("libc", "install ok installed", "i386") + entry("dpkg", "hold ok triggers-pending", "riscv64") +
		entry("gone", "deinstall ok config-files", "all") + entry("broken", "install reinstreq half-installed", "riscv64") +
		entry("never", "purge ok not-installed", "all"))
	one := host.Package{Versions: []string{"1"}}
	assert.Equal(t, &host.PackageDB{
		Manager: host.Apt, Arch: "riscv64", Installed: map[string]host.Package{"libc:i386": one, "dpkg": one},
		Residual: map[string]string{"gone": "1", "broken": "1"}, Broken: map[string]bool{"broken": true}, Held: map[string]bool{"dpkg": true},
	}, db)
}

func TestALaterEntryReplacesAnEarlierOne(t *testing.T) {
	db := parseStatus(entry("cut", "hold ok installed", "all") + entry("done", "install ok unpacked", "all") +
		entry("cut", "install ok half-configured", "all") + entry("done", "install ok installed", "all"))
	assert.Equal(t, map[string]host.Package{"done": {Versions: []string{"1"}}}, db.Installed)
	assert.Equal(t, map[string]bool{"cut": true}, db.Broken)
	assert.Equal(t, map[string]string{"cut": "1"}, db.Residual)
	assert.Empty(t, db.Held)
}

const policy = `demo:
  Installed: 1.0
  Candidate: 2.0
  Version table:
     3.0 -1
        500 file:/srv/repo ./ Packages
     2.0 500 (phased 10%)
       1001 file:/srv/repo ./ Packages
 *** 1.0 100
        100 /var/lib/dpkg/status
awk:
  Installed: (none)
  Candidate: (none)
  Version table:
`

func TestParsePolicy(t *testing.T) {
	assert.Equal(t, map[string]host.Offer{"demo": {Candidate: "2.0", Versions: []string{"2.0", "1.0"}}, "awk": {}}, parsePolicy(policy))
}

// machine has files in memory, and programs that answer by a function.
type machine struct {
	*overlay.Overlay
	answer   func(host.Command) host.Result
	commands []host.Command
}

func newMachine(t *testing.T, files map[host.Path]string) *machine {
	m := &machine{Overlay: overlay.New(image.New(image.Profile{}), overlay.Options{})}
	m.answer = func(host.Command) host.Result { return host.Result{} }
	for path, text := range files {
		require.NoError(t, host.MakeDirs(m, path.Dir(), host.Attrs{}))
		require.NoError(t, m.PutFile(path, host.Bytes(text), host.Attrs{}))
	}
	return m
}

func (m *machine) Run(_ context.Context, command host.Command) (host.Result, error) {
	m.commands = append(m.commands, command)
	return m.answer(command), nil
}

func (m *machine) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	return m.Run(ctx, command)
}

func (m *machine) programs() (names []string) {
	for _, command := range m.commands {
		names = append(names, command.Argv[0])
	}
	return names
}

func TestAHeldPackageStaysHeld(t *testing.T) {
	for action, want := range map[host.PackageAction][]string{
		host.Install: {"apt-get", "apt-mark"}, host.Upgrade: {"apt-get", "apt-mark"}, host.DistUpgrade: {"apt-get", "apt-mark"}, host.Remove: {"apt-get"},
	} {
		m := newMachine(t, nil)
		change := host.Transaction{Action: action, ChangeHeld: true, Targets: []host.PackageTarget{{Name: "demo"}}}
		assert.NoError(t, New(m).Change(t.Context(), change, &host.PackageDB{Held: map[string]bool{"demo": true}}, nil))
		assert.Equal(t, want, m.programs(), action)
	}
}

func TestAnInterruptedDpkgIsMendedWithTheVariables(t *testing.T) {
	m := newMachine(t, map[host.Path]string{"/var/lib/dpkg/updates/0001": entry("cut", "install reinstreq half-installed", "all")})
	m.answer = func(host.Command) host.Result {
		if len(m.commands) > 1 {
			return host.Result{Stdout: "Inst lib [1] (2 here [all])\n"}
		}
		return host.Result{Status: 1, Stderr: "dependency problems - leaving unconfigured"}
	}
	db, err := New(m).Installed(t.Context())
	require.NoError(t, err)
	assert.True(t, db.Interrupted)
	require.NoError(t, New(m).Change(t.Context(), host.Transaction{Env: []string{"ACCEPT_EULA=Y"}}, db, nil))
	require.Equal(t, []string{"dpkg", "apt-get", "apt-get", "apt-get"}, m.programs())
	assert.Subset(t, m.commands[2].Argv, []string{"--fix-broken", "--reinstall", "--no-remove", "cut=1", "lib=2"})
	for _, command := range slices.Delete(m.commands, 1, 2) { // apart from the simulation
		assert.Contains(t, command.Env, "ACCEPT_EULA=Y")
		assert.True(t, command.Uninterruptible)
	}
}

func TestAPendingTriggerIsAnInterruptionUnlessAScriptFails(t *testing.T) {
	pending := entry("watcher", "install ok triggers-pending", "all")
	assert.True(t, parseStatus(pending).Interrupted)
	assert.False(t, parseStatus(pending+entry("watcher", "install ok installed", "all")).Interrupted)
	assert.False(t, parseStatus(pending+entry("failing", "install ok half-configured", "all")).Interrupted)
}

func TestAForecastIsTheNextOnesStatus(t *testing.T) {
	status := entry("kept", "hold ok installed", "all") + entry("plain", "install ok installed", "all") +
		entry("configured", "install ok installed", "all") + entry("purged", "install ok installed", "all") + entry("cut", "install ok unpacked", "all")
	m := newMachine(t, map[host.Path]string{"/var/lib/dpkg/status": status, "/var/lib/dpkg/info/configured.conffiles": ""})
	m.answer = func(command host.Command) host.Result {
		if command.Argv[0] == "apt-cache" {
			return host.Result{Stdout: "Package: new\nVersion: 2:1\nArchitecture: i386\nProvides: other\nDepends: kept\n"}
		}
		return host.Result{Stdout: "Remv plain [1]\nRemv configured [1] [plain:all ]\nPurg purged [1]\nInst new:i386 (2:1 here [i386])\nConf cut (1 here [all])\n"}
	}
	actual := parseStatus(status)
	forecast, err := New(m).Forecast(t.Context(), host.Transaction{Repositories: host.Repositories{ReadOnly: true}}, actual, actual, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"configured", "plain", "purged"}, actual.Lost(forecast.After))
	assert.Equal(t, map[string]string{"configured": "1"}, forecast.After.Residual)
	assert.Equal(t, "new:i386", forecast.After.Provider("other"))

	var given []byte
	m.answer = func(command host.Command) host.Result {
		for _, word := range command.Argv {
			if file, ok := strings.CutPrefix(word, "--option=Dir::State::status="); ok {
				given, _ = os.ReadFile(file)
			}
		}
		return host.Result{}
	}
	_, err = New(m).Forecast(t.Context(), host.Transaction{}, actual, forecast.After, nil)
	require.NoError(t, err)
	assert.Contains(t, string(given), "Depends: kept\nStatus: install ok installed\n")
	forecast.After.Installed["new:i386"] = host.Package{Versions: []string{"2:1"}, Provides: "other"}
	assert.Equal(t, forecast.After, parseStatus(string(given)))
}

func FuzzParsers(f *testing.F) {
	f.Add(policy + entry("a", "install ok installed", "all"))
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Count(text, "\n") + 1
		assert.LessOrEqual(t, len(parsePolicy(text)), lines)
		assert.LessOrEqual(t, len(parseStatus(text).Installed), lines)
	})
}

func BenchmarkParseStatus(b *testing.B) {
	var status strings.Builder
	for i := range 1000 {
		status.WriteString(strings.Repeat("Depends: libc6 (>= 2.34), libssl3 (>= 3.0.0)\n", 15) + entry(fmt.Sprint("p", i), "install ok installed", "all"))
	}
	for b.Loop() {
		parseStatus(status.String())
	}
}

func TestAnExcerptFollowsEveryAlternativeAndProvider(t *testing.T) {
	all := newGraph([]string{"Depends"})
	all.add("list", `Package: app
Depends: one:any (>= 2) | mailer,
 lib
Recommends: extra

Package: postfix
Provides: mailer (= 1)
Depends: ssl

Package: other
Depends: app
`)
	assert.ElementsMatch(t, []string{"app", "one", "mailer", "lib", "postfix", "ssl"}, slices.Collect(maps.Keys(all.reach([]string{"app:amd64"}))))
}

func TestAnExcerptServesNoChoice(t *testing.T) {
	all := newGraph([]string{"Depends"})
	all.add("list", strings.Join([]string{
		"Package: exim\nProvides: mailer, usual-mailer\nConflicts: mailer",
		"Package: postfix\nProvides: mailer\nConflicts: mailer",
		"Package: any\nDepends: absent | mailer",
		"Package: usual\nDepends: usual-mailer | mailer\nBreaks: postfix (<< 2)",
	}, "\n\n")+"\n")
	known := all.tiesAmong(all.reach([]string{"any", "usual"}))
	fresh := host.NewPackageDB(host.Apt, "amd64")
	withPostfix := fresh.Clone()
	withPostfix.Put("postfix", host.Package{Versions: []string{"3"}, Provides: "mailer"})
	for name, want := range map[string][2]bool{"any": {true, false}, "usual": {false, false}, "exim": {false, true}} {
		targets := []host.PackageTarget{{Name: name}}
		assert.Equal(t, want, [2]bool{leavesChoice(known, targets, fresh), leavesChoice(known, targets, withPostfix)}, name)
	}
}

func FuzzRelations(f *testing.F) {
	f.Add("a (>= 1), b:any | c,, |")
	f.Fuzz(func(t *testing.T, field string) {
		for _, name := range slices.Concat(relations(field)...) {
			assert.NotEmpty(t, name)
			assert.Contains(t, field, name)
		}
	})
}
