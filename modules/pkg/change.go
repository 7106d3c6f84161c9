package pkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/debconf"
)

// Change is Salt's account of one package.
func Change(before, after string) *value.Dict {
	return modules.OldAndNew(value.Str(before), value.Str(after))
}

func versionsOf(db *host.PackageDB) map[string]string {
	versions := make(map[string]string, len(db.Installed))
	for name, installed := range db.Installed {
		versions[name] = strings.Join(installed.Versions, ",")
	}
	return versions
}

// changedVersions is versionsOf for the packages that other has at another version, or lacks.
func changedVersions(db, other *host.PackageDB) map[string]string {
	versions := map[string]string{}
	if db == other {
		return versions
	}
	for name, installed := range db.Installed {
		if !slices.Equal(installed.Versions, other.Installed[name].Versions) {
			versions[name] = strings.Join(installed.Versions, ",")
		}
	}
	return versions
}

// compare lists what differs between two tables of versions, sorted by name, and also the names in regardless.
func compare(before, after map[string]string, regardless ...string) *value.Dict {
	names := slices.Clone(regardless)
	for _, table := range []map[string]string{before, after} {
		for name := range table {
			if before[name] != after[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	changes := value.NewDict()
	for _, name := range names {
		changes.With(name, Change(before[name], after[name]))
	}
	return changes
}

// Differences lists the packages whose versions differ.
func Differences(before, after *host.PackageDB) *value.Dict {
	return compare(changedVersions(before, after), changedVersions(after, before))
}

// TargetNames returns the names of targets.
func TargetNames(targets []host.PackageTarget) []string {
	names := make([]string, len(targets))
	for i, target := range targets {
		names[i] = target.Name
	}
	return slices.Compact(names)
}

// Run runs a transaction, and returns what changed even if it failed.
func Run(ctx context.Context, h host.Host, transaction host.Transaction) (*value.Dict, error) {
	before, err := h.Packages(ctx)
	if err != nil {
		return nil, err
	}
	err = h.ChangePackages(ctx, transaction)
	after, readErr := h.Packages(context.WithoutCancel(ctx))
	if readErr != nil {
		return nil, cmp.Or(err, readErr)
	}
	old := changedVersions(before, after)
	now := changedVersions(after, before)
	var reinstalled []string
	switch {
	case transaction.Reinstall && err == nil:
		reinstalled = TargetNames(transaction.Targets)
		old = versionsOf(before)
		now = versionsOf(after)
	case transaction.Action == host.Remove:
		for name := range before.Broken {
			if !after.Broken[name] {
				old[name] = before.Residual[name]
			}
		}
	case transaction.Action == host.Purge && before.Manager == host.Apt:
		installed := compare(old, now)
		removed := compare(before.Residual, after.Residual)
		if installed.Len()+removed.Len() > 0 {
			return value.NewDict().With("removed", removed).With("installed", installed), err
		}
	}
	return compare(old, now, reinstalled...), err
}

// Preseed loads the request's debconf selections, if it has any.
func (r Request) Preseed(ctx context.Context, env *minion.Env, h host.Host) error {
	if r.Debconf == "" {
		return nil
	}
	_, err := debconf.SetFile{Path: r.Debconf, Saltenv: r.Saltenv}.Call(ctx, env, h)
	if errors.Is(err, host.ErrDeferred) {
		return nil // the installation is opaque anyway
	}
	return err
}

type Install struct{ Request }

// As in Salt, it also upgrades a package that is named without a version.
func (i Install) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	i.Newest = true
	work, err := i.Resolve(ctx, env, host.RefreshNever)
	if err := cmp.Or(err, work.Refused); err != nil {
		return nil, err
	}
	if len(work.Targets) == 0 {
		return value.NewDict(), nil
	}
	if err := i.Preseed(ctx, env, h); err != nil {
		return nil, err
	}
	return Run(ctx, h, work.Transaction)
}

type Remove struct {
	Selection
	Options
}

func (r Remove) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return r.run(ctx, h, host.Remove)
}

// Removal returns the transaction, which has no targets if none of the packages is there.
func (r Remove) Removal(ctx context.Context, view host.View, action host.PackageAction) (host.Transaction, error) {
	db, err := view.Packages(ctx)
	if err != nil {
		return host.Transaction{}, err
	}
	transaction := r.Transaction(action)
	transaction.Targets, err = r.Removals(db, action)
	return transaction, err
}

func (r Remove) run(ctx context.Context, h host.Host, action host.PackageAction) (value.Value, error) {
	transaction, err := r.Removal(ctx, h, action)
	if err != nil || len(transaction.Targets) == 0 {
		return value.NewDict(), err
	}
	return Run(ctx, h, transaction)
}

type Purge struct{ Remove }

func (p Purge) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return p.run(ctx, h, host.Purge)
}

type Upgrade struct {
	Options
	DistUpgrade bool       `salt:"dist_upgrade" doc:"Let apt or zypper install and remove packages where an upgrade needs that."`
	Pkgs        []Spec     `salt:"pkgs" doc:"Upgrade only these packages."`
	_           args.Inert `salt:"normalize"`
	// Salt hands any further argument to dnf as an option. These narrow the upgrade.
	_ args.Unsupported `salt:"minimal|obsoletes|dryrun|diff_attr|exclude|excludepkgs|security|bugfix|enhancement|newpackage|advisory|advisories|bz|bzs|cve|cves|secseverity|releasever|nobest|allowerasing"`
}

// Upgrading returns the transaction, with the refresh policy that holds unless refresh is given.
func (u Upgrade) Upgrading(refresh host.Refresh) (host.Transaction, error) {
	transaction := u.Transaction(host.Upgrade)
	transaction.Repositories = u.Repositories(refresh)
	if u.DistUpgrade {
		transaction.Action = host.DistUpgrade
	}
	specs, err := Selection{Pkgs: append([]Spec{}, u.Pkgs...)}.Specs(nil)
	for _, spec := range specs {
		transaction.Targets = append(transaction.Targets, host.PackageTarget{Name: spec.Name})
	}
	return transaction, err
}

type upgradeCall struct {
	Upgrade
	Name string `salt:"name" doc:"Upgrade only this package."`
}

func (u upgradeCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if u.Name != "" && len(u.Pkgs) == 0 {
		u.Pkgs = []Spec{{Name: u.Name}}
	}
	transaction, err := u.Upgrading(host.RefreshAlways)
	if err != nil {
		return nil, err
	}
	return Run(ctx, h, transaction)
}

type Autoremove struct {
	ListOnly bool `salt:"list_only" doc:"Only return their names."`
	Purge    bool `salt:"purge" doc:"Remove their configuration files too."`
}

func (a Autoremove) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	transaction := host.Transaction{Action: host.Autoremove}
	if a.Purge {
		transaction.Action = host.Autopurge
	}
	if !a.ListOnly {
		return Run(ctx, h, transaction)
	}
	before, after, err := foresee(ctx, h, transaction)
	if err != nil {
		return nil, err
	}
	return value.Strings(before.Lost(after)), nil
}

// foresee returns the database before and after a transaction that it does not run.
func foresee(ctx context.Context, view host.View, transaction host.Transaction) (before, after *host.PackageDB, err error) {
	before, err = view.Packages(ctx)
	if err != nil {
		return nil, nil, err
	}
	forecast, err := view.Forecast(ctx, transaction, before)
	if err := cmp.Or(err, forecast.Doubt); err != nil {
		return nil, nil, err
	}
	return before, forecast.After, nil
}

type RefreshDB struct {
	Origin
	FailHard   bool             `salt:"failhard" doc:"Fail if any repository cannot be reached."`
	ImportKeys bool             `salt:"gpgautoimport" doc:"zypper: trust the keys that the repositories present."`
	_          args.Unsupported `salt:"check_update"`
	_          args.Inert       `salt:"force"`
}

// For apt it maps each index to true if it was fetched, to false if
// that failed or was left out, and to None if it was current.
func (r RefreshDB) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	from := r.Repositories(host.RefreshAlways)
	from.ImportKeys = r.ImportKeys
	account, err := h.RefreshPackageLists(ctx, from)
	if err != nil {
		return nil, err
	}
	manager, _ := h.PackageManager()
	if manager == host.DNF {
		return value.Bool(true), nil
	}
	if manager == host.Zypper {
		return zypperRefreshes(account), nil
	}
	indexes := value.NewDict()
	for line := range strings.Lines(account) {
		verdict, index, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size := strings.LastIndex(index, " ["); size >= 0 && strings.HasSuffix(index, "B]") {
			index = index[:size]
		}
		verdict, _, _ = strings.Cut(verdict, ":")
		switch verdict {
		case "Hit":
			indexes.With(index, value.None)
		case "Get", "Ign", "Err":
			indexes.With(index, value.Bool(verdict == "Get"))
		}
		if verdict == "Err" && r.FailHard {
			return nil, fmt.Errorf("cannot fetch %s", index)
		}
	}
	return indexes, nil
}

// zypperRefreshes maps each repository to whether its list was fetched.
func zypperRefreshes(account string) *value.Dict {
	repos := value.NewDict()
	for line := range strings.Lines(account) {
		verb, rest, _ := strings.Cut(line, "'")
		name, _, _ := strings.Cut(rest, "'")
		if verb == "Repository " || verb == "Building repository " {
			repos.With(name, value.Bool(verb != "Repository "))
		}
	}
	return repos
}
