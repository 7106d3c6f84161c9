package pkg_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine"
	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// repository is a machine with lists and a resolver: app needs lib, rival conflicts with lib, needy lacks
// a dependency, and old has a version 2.
type repository struct {
	*image.Image
	db        *host.PackageDB
	forecasts int
}

func (r *repository) Packages(context.Context) (*host.PackageDB, error) { return r.db, nil }

func (*repository) Offers(context.Context, []string, host.Repositories) (host.Catalog, error) {
	one := host.Offer{Candidate: "1", Versions: []string{"1"}}
	offers := map[string]host.Offer{"app": one, "lib": one, "rival": one, "needy": one, "virtual": {}, "old": {Candidate: "2", Versions: []string{"2", "1"}}}
	return host.Catalog{Offers: offers, Listed: true}, nil
}

func (*repository) InspectPackage(_ context.Context, file host.Content) (name, version string, err error) {
	text, err := host.ReadAll(file)
	return string(text), "1", err
}

func (r *repository) Forecast(_ context.Context, transaction host.Transaction, before *host.PackageDB) (host.Forecast, error) {
	r.forecasts++
	after := before.Assuming(transaction)
	switch installs := transaction.Action == host.Install; {
	case installs && transaction.Names("needy"):
		return host.Forecast{}, errors.New("needy depends on what is not there")
	case installs && transaction.Names("app"):
		after.Put("lib", host.Package{Versions: []string{"1"}, Provides: "virtual"})
	case installs && transaction.Names("rival"), transaction.Action.Removes() && transaction.Names("lib"):
		after.Drop("lib", "1")
		after.Drop("app", "1")
	case transaction.Action == host.Autoremove:
		after.Purge("old")
	case transaction.Action == host.Upgrade, transaction.Action == host.DistUpgrade:
		after.Put("old", host.Package{Versions: []string{"2"}})
	}
	return host.Forecast{After: after}, nil
}

// machine passes for a real one.
type machine struct {
	*overlay.Overlay
	repository *repository
}

func (*machine) RunMode() host.RunMode     { return host.Real }
func (*machine) Unforeseen() []host.Effect { return nil }

func (m *machine) Offers(ctx context.Context, names []string, from host.Repositories) (host.Catalog, error) {
	return m.repository.Offers(ctx, names, from)
}

func (*machine) RefreshPackageLists(context.Context, host.Repositories) (string, error) {
	return "Hit:1 a InRelease\nGet:2 b Packages [1 kB]\nErr:3 c InRelease\n", nil
}

func newMachine(installed ...string) *machine {
	r := &repository{Image: image.New(image.Profile{}), db: host.NewPackageDB(host.Apt, "amd64")}
	for _, name := range installed {
		r.db.Put(name, host.Package{Versions: []string{"1"}})
	}
	return &machine{Overlay: overlay.New(r, overlay.Options{}), repository: r}
}

func (m *machine) node(t *testing.T, sls string) *node.Node {
	fsys := afero.NewMemMapFs()
	for name, text := range map[string]string{"gosalt.yml": "", "formulas/main.sls": sls, "formulas/app.deb": "app"} {
		require.NoError(t, afero.WriteFile(fsys, name, []byte(text), 0o644))
	}
	opened, err := project.Open(project.Layout{Fs: fsys, Dir: "."})
	require.NoError(t, err)
	target := opened.Node(t.Context(), "node1", m, node.Options{})
	t.Cleanup(func() { target.Close() })
	return target
}

// run returns for each state its verdict, changes, comment and warnings.
func (m *machine) run(t *testing.T, sls string, preview bool) (accounts []string) {
	target := m.node(t, sls)
	if preview {
		target.Preview()
	}
	job, err := target.Job(t.Context(), []string{"main"})
	require.NoError(t, err)
	for _, result := range target.Run(t.Context(), job, node.SomeStates, nil).Results {
		verdict := "same"
		switch {
		case result.Status == engine.Failed:
			verdict = "failed"
		case result.Changed():
			verdict = "changed"
		}
		accounts = append(accounts, strings.Join(append([]string{verdict, value.Repr(result.Changes.Copy()), result.Summary()}, result.Warnings...), " "))
	}
	return accounts
}

func TestAPreviewFollowsTheResolver(t *testing.T) {
	for _, test := range []struct {
		name, installed, sls string
		want                 []string
	}{
		{"dependants", "app lib", "lib: pkg.removed\napp: pkg.removed", []string{`^changed .*'app': {'old': '1', 'new': ''}(?s).*would be removed: app$`, "^same"}},
		{"conflicts", "app lib", "rival: pkg.installed\nlib: pkg.installed", []string{"would be removed: app, lib$", "^changed"}},
		{"dependencies", "", "app: pkg.installed\nlib: pkg.installed\nvirtual: pkg.installed", []string{`'lib': {'old': '', 'new': '1'}`, "^same", "^same"}},
		{"a later name", "app lib", "all: {pkg.installed: [names: [old, rival]]}", []string{"would be removed: app, lib$", "^changed"}},
		{"beside an unlisted name", "lib", "all: {pkg.installed: [pkgs: [new, rival]]}", []string{"would be removed: lib new is not in the package lists"}},
		{"no removals", "lib", "rival: {pkg.installed: [allow_removals: false]}", []string{"^failed .*would remove lib"}},
		{"a held dependant", "app lib", "app: pkg.held\nlib: pkg.purged", []string{`'app': {'old': 'install', 'new': 'hold'}`, "^failed .*app is held"}},
		{"old lists", "", "needy: pkg.installed", []string{"^changed .*may refuse it.*needy depends"}},
		{"a file", "", "app: {pkg.installed: [sources: [app: salt://app.deb]]}\nlib: {pkg.installed: [sources: [lib: salt://app.deb]]}",
			[]string{`'lib': {`, "^failed .*holds the package app, not lib"}},
		{"an upgrade", "old", "all: pkg.uptodate\nagain: pkg.uptodate", []string{`'old': {'old': '1', 'new': '2'}`, "^same"}},
		{"latest", "old", "old: {pkg.installed: [hold: true]}\nheld: {pkg.latest: [name: old, hold: true]}\nfreed: {pkg.latest: [name: old, hold: false]}",
			[]string{"^changed", "^failed .*old is held", `'old \(hold\)': {'old': 'hold', 'new': 'install'}`}},
		{"current lists", "", "a: {pkg.installed: [names: [new, old=3, lib, needy], refresh: false]}",
			[]string{"^failed .*no repository has the package new", "^failed .*the versions are 2, 1", "^changed", "^failed .*needy depends"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			accounts := newMachine(strings.Fields(test.installed)...).run(t, test.sls, true)
			require.Len(t, accounts, len(test.want))
			for i, want := range test.want {
				assert.Regexp(t, want, accounts[i])
			}
		})
	}
}

func TestARunWithNothingToDoAsksNoResolver(t *testing.T) {
	m := newMachine("app", "lib")
	accounts := m.run(t, "app: pkg.installed\nlib: pkg.latest\nrival: pkg.removed", false)
	assert.Regexp(t, "^same.*;same.*;same", strings.Join(accounts, ";"))
	assert.Zero(t, m.repository.forecasts)
}

func TestAStateWithNothingToDoMendsAnInterruption(t *testing.T) {
	for _, state := range []string{"app: pkg.installed", "rival: pkg.removed"} {
		m := newMachine("app")
		m.repository.db.Interrupted = true
		assert.Contains(t, m.run(t, state, true)[0], "would be finished")
		assert.Contains(t, m.run(t, state, false)[0], "was finished")
		assert.Regexp(t, "^same", m.run(t, state, false)[0])
	}
}

func TestQuestionsToTheRepositories(t *testing.T) {
	target := newMachine("old", "lib").node(t, "")
	for call, want := range map[string]string{
		"pkg.latest_version old":        "'2'",
		"pkg.latest_version old lib":    "{'old': '2', 'lib': ''}",
		"pkg.upgrade_available lib":     "False",
		"pkg.list_repo_pkgs old new":    "{'old': ['2', '1']}",
		"pkg.list_upgrades":             "{'old': '2'}",
		"pkg.autoremove list_only=true": "['old']",
		"pkg.refresh_db":                "{'a InRelease': None, 'b Packages': True, 'c InRelease': False}",
	} {
		words := strings.Fields(call)
		answer, _, err := target.Call(t.Context(), words[0], pyyaml.SplitArguments(words[1:]))
		require.NoError(t, err, call)
		assert.Equal(t, want, value.Repr(answer), call)
	}
}
