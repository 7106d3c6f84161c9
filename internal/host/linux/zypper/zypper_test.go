package zypper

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
)

// machine gives each command the answer of the first entry whose words it has. Only the repository main has lists.
type machine struct {
	pkgrun.Machine
	locks   string
	answers []answer
	changes []string
}

type answer struct {
	words  string
	status int
	stdout string
}

func xmlAnswer(words string, status int, body string) answer {
	return answer{words, status, "<?xml version='1.0'?>\n<stream>" + body + "</stream>"}
}

func newMachine(answers ...answer) *machine {
	return &machine{answers: append(answers,
		answer{"rpm --query --all", 0, "old 0:1-1 noarch old, \nlib 0:1-1 noarch \nweb 0:3-1 noarch pattern(), \n"},
		answer{"rpm --query", 0, "web web 3-1\nweb pattern() web_server\n"},
		xmlAnswer(" repos", 0, `<repo-list><repo alias="main" name="Main" enabled="1" priority="99"/>
			<repo alias="own" name="own" enabled="1" priority="90"/><repo alias="off" name="off" enabled="0"/></repo-list>`),
	)}
}

func (m *machine) Probe(_ context.Context, command host.Command) (host.Result, error) {
	for _, known := range m.answers {
		if strings.Contains(strings.Join(command.Argv, " "), known.words) {
			return host.Result{Status: known.status, Stdout: known.stdout}, nil
		}
	}
	return host.Result{}, nil
}

func (m *machine) Run(ctx context.Context, command host.Command) (host.Result, error) {
	m.changes = append(m.changes, strings.Join(command.Argv[2:], " "))
	return m.Probe(ctx, command)
}

func (m *machine) Content(host.Path) (host.Content, error) { return host.Bytes(m.locks), nil }

func (*machine) ReadDir(host.Path) ([]host.Info, error) { return []host.Info{{Name: "main"}}, nil }

func (*machine) Stat(path host.Path) (host.Info, error) {
	if path.Dir().Base() != "main" {
		return host.Info{}, fs.ErrNotExist
	}
	return host.Info{ModTime: time.Unix(1, 0)}, nil
}

func found(rows ...string) string {
	text := "<search-result><solvable-list>"
	for _, row := range rows {
		words := strings.Fields(row)
		text += `<solvable kind="package" arch="noarch" name="` + words[0] + `" edition="` + words[1] +
			`" repository="` + words[2] + `" status="` + words[3] + `"/>`
	}
	return text + "</solvable-list></search-result>"
}

func TestCandidatesAreZyppersOwn(t *testing.T) {
	zypper := New(newMachine(
		xmlAnswer("--provides pattern() = db", 0, found("patterns-db 2-1 Main no")),
		xmlAnswer("--provides virtual", 0, found("real 1-1 Main no")),
		xmlAnswer("--provides", notFound, ""),
		xmlAnswer("search", reposSkipped,
			found("new 3-1 Main no", "new 2-1 own no", "old 9-1 own no", "old 1-1 @System installed")),
		xmlAnswer("list-updates", 0, ""),
	))
	offers, err := zypper.Offers(t.Context(),
		[]string{"new", "old", "pattern:db", "virtual", "unknown"}, host.Repositories{})
	require.NoError(t, err)
	assert.Equal(t, map[string]host.Offer{
		"new":        {Candidate: "2-1", Versions: []string{"3-1", "2-1"}},
		"old":        {Candidate: "1-1", Versions: []string{"9-1"}},
		"pattern:db": {Candidate: "2-1", Versions: []string{"2-1"}},
		"virtual":    {},
	}, offers)
	assert.False(t, zypper.ListsTime().IsZero())
	_, err = zypper.Offers(t.Context(), []string{"new"}, host.Repositories{From: "slip"})
	assert.ErrorContains(t, err, "no repository slip")
}

func TestAForecastFetchesNoLists(t *testing.T) {
	zypper := New(newMachine(
		xmlAnswer("--repo main --dry-run new=2-1", 0, `<install-summary>
			<to-install><solvable type="package" name="new" edition="2-1" arch="noarch"/></to-install>
			<to-upgrade><solvable type="package" name="lib" edition="2-1" arch="noarch"/></to-upgrade>
			<to-remove><solvable type="package" name="web" edition="3-1" arch="noarch"/></to-remove></install-summary>`),
		xmlAnswer("rival", 4, "<prompt><description>rival conflicts with old</description></prompt>"),
		xmlAnswer("--dry-run", needsRoot, ""),
		xmlAnswer("list-updates", 0, `<update-status><update-list>
			<update kind="package" name="lib" edition="5-1" arch="noarch"/></update-list></update-status>`),
	))
	db, err := zypper.Installed(t.Context())
	require.NoError(t, err)
	forecast := func(action host.PackageAction, targets ...host.PackageTarget) (host.Forecast, error) {
		transaction := host.Transaction{Action: action, Targets: targets, Repositories: host.Repositories{ReadOnly: true}}
		return zypper.Forecast(t.Context(), transaction, db, db, nil)
	}
	install, err := forecast(host.Install, host.PackageTarget{Name: "new", Version: "2-1"})
	require.NoError(t, err)
	assert.Equal(t, []string{"pattern:web_server", "web"}, db.Lost(install.After))
	assert.Equal(t, "2-1", install.After.Installed["lib"].Version())
	_, err = forecast(host.Install, host.PackageTarget{Name: "rival"})
	require.ErrorContains(t, err, "rival conflicts with old")
	upgrade, err := forecast(host.Upgrade)
	require.NoError(t, err)
	assert.Equal(t, "5-1", upgrade.After.Installed["lib"].Version())
}

const someLocks = "type: package\nversion: == 1-1\nsolvable_name: old\n\ntype: package\nsolvable_name: l*\n\n" +
	"type: pattern\nsolvable_name: db\n\ntype: package\nversion: > 3\nsolvable_name: web\n\n" +
	"type: patch\nsolvable_name: p\n"

func TestLocksComeBackAfterAChange(t *testing.T) {
	const rebootNeeded = 102
	node := newMachine(answer{"install", rebootNeeded, ""}, xmlAnswer("--provides", 0, found("patterns-mail 2-1 Main no")))
	node.locks = someLocks
	zypper := New(node)
	db, err := zypper.Installed(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"old": true, "l*": true, "lib": true, "pattern:db": true}, db.Held)
	targets := []host.PackageTarget{{Name: "old", Version: "2-1"}, {Name: "pattern:mail"}}
	require.NoError(t, zypper.Change(t.Context(), host.Transaction{Targets: targets, ChangeHeld: true}, db, nil))
	removal := host.Transaction{Action: host.Remove, Targets: []host.PackageTarget{{Name: "pattern:web_server"}}}
	require.NoError(t, zypper.Change(t.Context(), removal, db, nil))
	_, err = zypper.Refresh(t.Context(), host.Repositories{From: "own", ImportKeys: true})
	require.NoError(t, err)
	assert.Equal(t, []string{
		"removelock old=1-1", "--no-refresh install --auto-agree-with-licenses old=2-1 patterns-mail", "addlock old",
		"--no-refresh remove web", "--gpg-auto-import-keys refresh --repo own",
	}, node.changes)
	assert.ErrorContains(t, zypper.Hold(t.Context(), []string{"lib"}, false), "held by the lock l*")
}

func TestZypperRunsAgainOnceItHasUpdatedItself(t *testing.T) {
	for action, runs := range map[host.PackageAction]int{host.Upgrade: 2, host.Install: 2, host.Remove: 1} {
		node := newMachine(answer{" lib", runAgain, ""})
		transaction := host.Transaction{Action: action, Targets: []host.PackageTarget{{Name: "lib"}}}
		require.NoError(t, New(node).Change(t.Context(), transaction, host.NewPackageDB(host.Zypper, "x86_64"), nil))
		assert.Len(t, node.changes, runs)
	}
}

func FuzzLocks(f *testing.F) {
	f.Add(someLocks)
	f.Fuzz(func(t *testing.T, text string) {
		for _, one := range parseLocks(text) {
			assert.NotEmpty(t, one.name)
		}
	})
}
