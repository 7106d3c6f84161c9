package pkg

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// Shape is the argument that says how versions are returned.
type Shape struct {
	AsList bool       `salt:"versions_as_list" doc:"Return each package's versions as a list, in place of text with commas."`
	_      args.Inert `salt:"use_context|saltenv"`
}

func (s Shape) versions(versions ...string) value.Value {
	if s.AsList {
		return value.Strings(versions)
	}
	return value.Str(strings.Join(versions, ","))
}

type InstalledVersion struct {
	Names []string `salt:"names,rest" doc:"Packages, or globs with *."`
	Shape
}

func (f InstalledVersion) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	db, err := h.Packages(ctx)
	if err != nil {
		return nil, err
	}
	if len(f.Names) == 1 && !strings.Contains(f.Names[0], "*") {
		return f.versions(db.Installed[f.Names[0]].Versions...), nil
	}
	found := value.NewDict()
	for _, name := range f.Names {
		matches := []string{name}
		if strings.Contains(name, "*") {
			matches = slices.DeleteFunc(slices.Sorted(maps.Keys(db.Installed)), func(other string) bool { return !pattern.Glob(name, other) })
		}
		for _, match := range matches {
			found.With(match, f.versions(db.Installed[match].Versions...))
		}
	}
	return found, nil
}

type VersionCmp struct {
	First       value.Value `salt:"pkg1|ver1,required" doc:"A version."`
	Second      value.Value `salt:"pkg2|ver2,required" doc:"The version to compare it with."`
	IgnoreEpoch bool        `salt:"ignore_epoch" doc:"Leave out the epochs."`
}

func (f VersionCmp) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	manager, err := h.PackageManager()
	first, second := value.Text(f.First), value.Text(f.Second)
	if f.IgnoreEpoch {
		first, second = pkgversion.WithoutEpoch(first), pkgversion.WithoutEpoch(second)
	}
	return value.Int(orderOf(manager)(first, second)), err
}

type VersionCompare struct {
	First       value.Value `salt:"ver1,required" doc:"A version."`
	Operator    string      `salt:"oper,required" doc:"One of <, <=, ==, !=, >= and >."`
	Second      value.Value `salt:"ver2,required" doc:"The version to compare it with."`
	IgnoreEpoch bool        `salt:"ignore_epoch" doc:"Leave out the epochs."`
}

func (f VersionCompare) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	holdsFor := map[string][]value.Int{"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
	if holdsFor[f.Operator] == nil {
		return nil, fmt.Errorf("%q is none of <, <=, ==, !=, >= and >", f.Operator)
	}
	order, err := VersionCmp{f.First, f.Second, f.IgnoreEpoch}.Call(ctx, env, h)
	if err != nil {
		return nil, err
	}
	return value.Bool(slices.Contains(holdsFor[f.Operator], order.(value.Int))), nil
}

type ListPkgs struct {
	Shape
	Removed  bool             `salt:"removed" doc:"List the packages that were removed and left their configuration, in place of the installed ones."`
	Includes []string         `salt:"includes" doc:"zypper: with pattern, also list the patterns, as pattern:NAME."`
	_        args.Unsupported `salt:"purge_desired|attr|root"`
}

func (f ListPkgs) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	db, err := h.Packages(ctx)
	if err != nil {
		return nil, err
	}
	versions := db.Residual
	listed := value.NewDict()
	if !f.Removed {
		versions = versionsOf(db)
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if !strings.HasPrefix(name, host.PatternPrefix) || slices.Contains(f.Includes, "pattern") {
			listed.With(name, f.versions(strings.Split(versions[name], ",")...))
		}
	}
	return listed, nil
}

// Lookup holds the arguments of a question to the repositories.
type Lookup struct {
	Names []string `salt:"names,rest" doc:"The packages."`
	Origin
}

func (l Lookup) offers(ctx context.Context, h host.Host, refresh host.Refresh) (map[string]host.Offer, error) {
	for _, name := range l.Names {
		if _, err := (Spec{Name: name}).normalize(); err != nil {
			return nil, err
		}
	}
	catalog, err := h.Offers(ctx, l.Names, l.Repositories(refresh))
	return catalog.Offers, err
}

type LatestVersion struct {
	Lookup
	ShowInstalled bool `salt:"show_installed" doc:"Return the version even if it is the installed one."`
}

func (f LatestVersion) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	offers, err := f.offers(ctx, h, host.RefreshOnce)
	if err != nil {
		return nil, err
	}
	db, err := h.Packages(ctx)
	if err != nil {
		return nil, err
	}
	latest := value.NewDict()
	candidate := ""
	for _, name := range f.Names {
		name := db.Normalize(name)
		candidate = offers[name].Candidate
		if !f.ShowInstalled && orderOf(db.Manager)(candidate, db.Installed[name].Version()) <= 0 {
			candidate = ""
		}
		latest.With(name, value.Str(candidate))
	}
	if len(f.Names) <= 1 {
		return value.Str(candidate), nil
	}
	return latest, nil
}

type UpgradeAvailable struct {
	Name string `salt:"name,required" doc:"The package."`
	Origin
}

func (f UpgradeAvailable) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	latest, err := LatestVersion{Lookup: Lookup{[]string{f.Name}, f.Origin}}.Call(ctx, env, h)
	return value.Bool(latest != value.Str("")), err
}

type ListRepoPkgs struct {
	Lookup
	_ args.Unsupported `salt:"byrepo|cacheonly"`
}

func (f ListRepoPkgs) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if len(f.Names) == 0 {
		return nil, fmt.Errorf("listing all packages is %w; name some", args.ErrUnsupported)
	}
	offers, err := f.offers(ctx, h, host.RefreshNever)
	listed := value.NewDict()
	for _, name := range f.Names {
		if versions := offers[name].Versions; len(versions) > 0 {
			listed.With(name, value.Strings(versions))
		}
	}
	return listed, err
}

type ListUpgrades struct {
	Origin
	DistUpgrade bool `salt:"dist_upgrade" default:"true" doc:"Include the upgrades for which apt must install or remove packages."`
}

func (f ListUpgrades) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	manager, _ := h.PackageManager() // the forecast fails without one
	upgrade := Upgrade{Options: Options{Origin: f.Origin}, DistUpgrade: f.DistUpgrade && manager != host.Zypper}
	transaction, err := upgrade.Upgrading(host.RefreshAlways)
	if err != nil {
		return nil, err
	}
	before, after, err := foresee(ctx, h, transaction)
	if err != nil {
		return nil, err
	}
	listed := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(after.Installed)) {
		if version := after.Installed[name].Version(); version != before.Installed[name].Version() {
			listed.With(name, value.Str(version))
		}
	}
	return listed, nil
}

type NormalizeName struct {
	Name string `salt:"name,required" doc:"The package."`
}

func (f NormalizeName) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	db, err := h.Packages(ctx)
	if err != nil {
		return nil, err
	}
	return value.Str(db.Normalize(f.Name)), nil
}
