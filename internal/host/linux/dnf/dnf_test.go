package dnf

import (
	"context"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
	"gosalt/internal/host/linux/rpm"
)

// machine has dnf 5 installed, and runs it as dnf if five is set. Commands get their answers in turn.
type machine struct {
	pkgrun.Machine
	five     bool
	files    map[host.Path]string
	answers  []host.Result
	commands []string
}

func (m *machine) Stat(path host.Path) (host.Info, error) {
	if m.five || path == "/usr/bin/dnf5" {
		return host.Info{ID: host.FileID{Inode: 5}}, nil
	}
	return host.Info{ID: host.FileID{Inode: 4}}, nil
}

func (m *machine) Content(path host.Path) (host.Content, error) {
	if text, ok := m.files[path]; ok {
		return host.Bytes(text), nil
	}
	return nil, fs.ErrNotExist
}

func (m *machine) Run(_ context.Context, command host.Command) (answer host.Result, _ error) {
	m.commands = append(m.commands, strings.Join(command.Argv, " "))
	if len(m.answers) > 0 {
		answer, m.answers = m.answers[0], m.answers[1:]
	}
	return answer, nil
}

func (m *machine) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	return m.Run(ctx, command)
}

func (*machine) Wait(context.Context, time.Duration) error { return nil }

const lockTOML = `version = "1.0"
[[packages]]
name = "bash"
comment = "added by the versionlock command"
[[packages.conditions]]
key = "evr"
comparator = "="
value = "5.2.15-5.fc39"

[[packages]]
name = "skipped"
conditions = [{key = "evr", comparator = "!=", value = "1-1"}]
`

func TestEachDNFHasItsOwnLocks(t *testing.T) {
	files := map[host.Path]string{
		"/etc/dnf/versionlock.toml":         lockTOML,
		"/etc/dnf/plugins/versionlock.list": "# added today\nlib-c-0:2.34-1.*\n!skipped-0:1-1.*\n",
	}
	for five, want := range map[bool]map[string]bool{true: {"bash": true}, false: {"lib-c": true, "lib-c.s390": true}} {
		db, err := New(&machine{five: five, files: files, answers: []host.Result{{Stdout: "lib-c 0:2.34-1 s390 \n"}}}).Installed(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, db.Held)
	}
	files["/etc/dnf/versionlock.toml"] = "[[packages"
	_, err := New(&machine{five: true, files: files}).Installed(t.Context())
	assert.ErrorContains(t, err, "/etc/dnf/versionlock.toml: ")
}

func TestALockIsDeletedByItsBareName(t *testing.T) {
	m := &machine{five: true}
	require.NoError(t, New(m).Hold(t.Context(), []string{"glibc.i686", "python3.11"}, false))
	assert.Contains(t, m.commands[0], " versionlock delete glibc python3.11")
}

func TestDisableExcludes(t *testing.T) {
	for _, test := range []struct {
		five        bool
		given, want string
	}{
		{false, "all", "--disableexcludes=all"},
		{true, "all", "--setopt=disable_excludes=*"},
		{true, "main", "--setopt=disable_excludes=main"},
	} {
		m := &machine{five: test.five}
		_, err := New(m).Refresh(t.Context(), host.Repositories{DisableExcludes: test.given})
		require.NoError(t, err)
		assert.Equal(t, []string{"dnf --assumeyes --setopt=exit_on_lock=True " + test.want + " makecache --refresh"}, m.commands)
	}
}

func TestTheLockOfDNF5IsAwaited(t *testing.T) {
	m := &machine{five: true, answers: []host.Result{{Status: 1, Stderr: "Transaction failed: Failed to obtain rpm transaction lock. Another transaction is in progress."}}}
	require.NoError(t, New(m).Change(t.Context(), host.Transaction{Targets: []host.PackageTarget{{Name: "demo"}}}, &host.PackageDB{}, nil))
	assert.Len(t, m.commands, 2)
}

func TestAPreviewWithoutRepositoriesFindsNothing(t *testing.T) {
	refusal := host.Result{Status: 2, Stderr: `No matching repositories for *. Add "--help" for more information about the arguments.`}
	offers, err := New(&machine{five: true, answers: []host.Result{refusal, refusal}}).Offers(t.Context(), []string{"demo"}, host.Repositories{ReadOnly: true})
	require.NoError(t, err)
	assert.Empty(t, offers)
}

const (
	tableOf4 = `Dependencies resolved.
==========================================
 Package     Arch    Version   Repo  Size
==========================================
Installing:
 heir        noarch  1-1       l    5.4 k
     replacing  old.x.noarch 1-1
 kernel      noarch  3-1       l    5.4 k
Upgrading:
 lib         i686    3:2-1
                               l    5.4 k
Removing dependent packages:
 kernel
             noarch  1-1       @l     0
Skipping packages with conflicts:
 foe         noarch  1-1       l    5.4 k

Transaction Summary
`
	tableOf5 = `Package     Arch    Version  Repository  Size
Removing:
 kernel     noarch  0:1-1    l        0.0   B
Upgrading:
 lib        i686    3:2-1    l        0.0   B
   replacing lib i686 0:1-1  l        0.0   B
Installing:
 heir       noarch  1-1      l        0.0   B
   replacing old.x noarch 1-1 l       0.0   B
 kernel     noarch  3-1      l        0.0   B

Transaction Summary:
 Installing:  2 packages and more
`
)

func database(versions map[string][]string) *host.PackageDB {
	db := host.NewPackageDB(host.DNF, rpm.OwnArch())
	for name, its := range versions {
		db.Installed[name] = host.Package{Versions: its}
	}
	return db
}

func TestForecast(t *testing.T) {
	actual := database(map[string][]string{"old.x": {"1-1"}, "lib.i686": {"1-1"}, "kernel": {"1-1", "2-1"}})
	for _, table := range []string{tableOf4, tableOf5} {
		m := &machine{answers: []host.Result{{Status: 1, Stdout: table, Stderr: "Operation aborted."}}}
		forecast, err := New(m).Forecast(t.Context(), host.Transaction{Action: host.Upgrade}, actual, actual, nil)
		require.NoError(t, err)
		assert.Equal(t, database(map[string][]string{"heir": {"1-1"}, "lib.i686": {"3:2-1"}, "kernel": {"2-1", "3-1"}}), forecast.After)
		assert.Equal(t, []string{"dnf --assumeno --setopt=exit_on_lock=True upgrade"}, m.commands)
	}
}

func TestARemovalSparesAHeldDependant(t *testing.T) {
	db := database(map[string][]string{"lib": {"1-1"}, "app": {"1-1"}})
	db.Held["app"] = true
	m := &machine{answers: []host.Result{{Status: 1, Stdout: "Removing:\n lib noarch 1-1\n app noarch 1-1\n", Stderr: "Operation aborted."}}}
	removal := host.Transaction{Action: host.Remove, ChangeHeld: true, Targets: []host.PackageTarget{{Name: "lib", Version: "1-1"}}}
	assert.ErrorContains(t, New(m).Change(t.Context(), removal, db, nil), "app is held")
	assert.Len(t, m.commands, 1)
}

func TestAUserOtherThanRootStillSeesUpgrades(t *testing.T) {
	db := database(map[string][]string{"lib": {"1-1"}})
	refusal := host.Result{Status: 1, Stderr: "Error: This command has to be run with superuser privileges"}
	m := &machine{answers: []host.Result{refusal, {Stdout: "lib 0:2-1 noarch \n"}}}
	forecast, err := New(m).Forecast(t.Context(), host.Transaction{Action: host.Upgrade}, db, db, nil)
	require.NoError(t, err)
	assert.Equal(t, "2-1", forecast.After.Installed["lib"].Version())
}

func FuzzParsers(f *testing.F) {
	f.Add(lockTOML)
	f.Add(tableOf4)
	f.Add("bash 0:5.2-1 noarch sh, bash, ")
	f.Fuzz(func(t *testing.T, text string) {
		names, _ := parseLockList([]byte(text))
		assert.NotContains(t, names, "")
		assert.LessOrEqual(t, len(parseTable(text)), strings.Count(text, "\n")+1)
		if name, _, _, ok := rpm.ReadLine(text); ok {
			assert.NotContains(t, name, " ")
		}
	})
}
