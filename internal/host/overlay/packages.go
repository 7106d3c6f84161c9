package overlay

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"sync"
	"sync/atomic"

	"gosalt/internal/host"
)

// packages is the part of Overlay that deals with packages.
type packages struct {
	machine *Overlay

	packagesMutex sync.Mutex
	// edited is the database once anything has changed. Each change makes a new one, as callers compare them.
	edited *host.PackageDB
	// refreshSkipped is set once a real run would have had newer package lists.
	refreshSkipped atomic.Bool
}

func newPackages(machine *Overlay) *packages { return &packages{machine: machine} }

func (p *packages) PackageManager() (host.PackageManager, error) {
	return p.machine.base.PackageManager()
}

func (p *packages) Packages(ctx context.Context) (*host.PackageDB, error) {
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	return p.database(ctx)
}

func (p *packages) database(ctx context.Context) (*host.PackageDB, error) {
	if p.edited != nil {
		return p.edited, nil
	}
	return p.machine.base.Packages(ctx)
}

func (p *packages) ExpectOffer(name string) { p.machine.base.ExpectOffer(name) }

// Offers implements host.PackageView, from the lists as they are.
func (p *packages) Offers(ctx context.Context, names []string, from host.Repositories) (host.Catalog, error) {
	catalog, err := p.machine.base.Offers(ctx, names, p.withoutRefresh(from))
	// dnf fetches the lists that it lacks even when it is not asked to refresh them.
	if manager, _ := p.PackageManager(); manager == host.DNF && !catalog.Listed {
		p.refreshSkipped.Store(true)
	}
	if !p.refreshSkipped.Load() {
		return catalog, err
	}
	// Old lists prove nothing, nor does an error from them: apt refuses a target release that they lack.
	catalog.Certainty = max(catalog.Certainty, host.ListsOutdated)
	return catalog, ctx.Err()
}

func (p *packages) withoutRefresh(from host.Repositories) host.Repositories {
	if from.Refresh != host.RefreshNever {
		p.refreshSkipped.Store(true)
	}
	from.Refresh, from.ReadOnly = host.RefreshNever, true
	return from
}

// Upgrades implements host.PackageView, without the packages that the overlay has changed.
func (p *packages) Upgrades(ctx context.Context, upgrade host.Transaction) (map[string]string, error) {
	upgrade.Repositories = p.withoutRefresh(upgrade.Repositories)
	upgrades, err := p.machine.base.Upgrades(ctx, upgrade)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && upgrade.From != "" && p.refreshSkipped.Load() {
		return nil, host.ErrDeferred
	}
	if err != nil {
		return nil, err
	}
	before, err := p.machine.base.Packages(ctx)
	if err != nil {
		return nil, err
	}
	now, err := p.Packages(ctx)
	maps.DeleteFunc(upgrades, func(name, _ string) bool {
		return err != nil || now.Held[name] || now.Installed[name].Version() != before.Installed[name].Version()
	})
	return upgrades, err
}

func (p *packages) InspectPackage(ctx context.Context, file host.Content) (name, version string, err error) {
	return p.machine.base.InspectPackage(ctx, file)
}

func (p *packages) RefreshPackageLists(_ context.Context, from host.Repositories) (string, error) {
	p.withoutRefresh(from)
	return "", nil
}

// ChangePackages is opaque: the dependencies, files and units are unknown.
func (p *packages) ChangePackages(ctx context.Context, transaction host.Transaction) error {
	effect := host.Effect{Packages: true}
	for _, target := range transaction.Targets {
		effect.Words = append(effect.Words, target.Name)
	}
	p.machine.note(effect)
	targets := transaction.Targets
	switch {
	case transaction.DownloadOnly:
		return nil
	case transaction.Action == host.Autoremove || transaction.Action == host.Autopurge:
		return host.ErrDeferred
	case transaction.Action == host.Upgrade || transaction.Action == host.DistUpgrade:
		upgrades, err := p.Upgrades(ctx, transaction)
		if err != nil {
			return err
		}
		targets = nil
		for name, version := range upgrades {
			targets = append(targets, host.PackageTarget{Name: name, Version: version})
		}
	}
	return p.editPackages(ctx, func(db *host.PackageDB) {
		for _, target := range targets {
			record(db, transaction.Action, target)
		}
	})
}

func record(db *host.PackageDB, action host.PackageAction, target host.PackageTarget) {
	old := db.Installed[target.Name].Version()
	delete(db.Residual, target.Name)
	delete(db.Broken, target.Name)
	delete(db.Installed, target.Name)
	switch action {
	case host.Purge:
	case host.Remove:
		if db.Manager == host.Apt {
			db.Residual[target.Name] = old
		}
	default:
		db.Installed[target.Name] = host.Package{Versions: []string{cmp.Or(target.Version, "virtual")}}
	}
}

func (p *packages) HoldPackages(ctx context.Context, names []string, hold bool) error {
	return p.editPackages(ctx, func(db *host.PackageDB) {
		for _, name := range names {
			delete(db.Held, name)
			if hold {
				db.Held[name] = true
			}
		}
	})
}

func (p *packages) editPackages(ctx context.Context, edit func(*host.PackageDB)) error {
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	old, err := p.database(ctx)
	if err != nil {
		return err
	}
	p.edited = host.NewPackageDB(old.Manager, old.Arch)
	maps.Copy(p.edited.Installed, old.Installed)
	maps.Copy(p.edited.Residual, old.Residual)
	maps.Copy(p.edited.Broken, old.Broken)
	maps.Copy(p.edited.Held, old.Held)
	edit(p.edited)
	return nil
}
