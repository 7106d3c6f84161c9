package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// pkg has no Version if it was not installed. With Hold, it is about nothing but that.
type pkg struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Hold    *bool  `json:"hold,omitempty"`
}

func (p *pkg) thing() host.Thing { return host.Thing{Kind: host.PackageThing, Name: p.Name} }
func (p *pkg) key() string       { return "package " + p.Name + " " + strconv.FormatBool(p.Hold != nil) }

func (p *pkg) was() string {
	if p.Hold != nil {
		return strconv.FormatBool(*p.Hold)
	}
	return cmp.Or(p.Version, Absent)
}

func (p *pkg) look(ctx context.Context, looker *looker) (string, error) {
	installed, err := looker.Packages(ctx)
	switch {
	case err != nil:
		return "", err
	case p.Hold != nil:
		return strconv.FormatBool(installed.Held[p.Name]), nil
	case installed.Broken[p.Name]:
		return "broken", nil
	}
	return cmp.Or(installed.Installed[p.Name].Version(), Absent), nil
}

func (p *pkg) action() string {
	switch {
	case p.Hold != nil && *p.Hold:
		return "held"
	case p.Hold != nil:
		return "released"
	case p.Version == "":
		return "removed"
	}
	return "back to " + p.Version
}

// restore is for a hold. Versions go in one transaction, in restorePackages.
func (p *pkg) restore(ctx context.Context, r *restorer) error {
	return r.HoldPackages(ctx, []string{p.Name}, *p.Hold)
}

func isVersion(one subject) bool {
	p, isPackage := one.(*pkg)
	return isPackage && p.Hold == nil
}

// isOnOffer reports whether the old version can still be installed.
func (p *pkg) isOnOffer(ctx context.Context, view host.View) bool {
	catalog, err := view.Offers(ctx, []string{p.Name}, host.Repositories{})
	return err == nil && slices.Contains(catalog.Offers[p.Name].Versions, p.Version)
}

// restorePackages never purges: a package may then delete the data that it has served since.
func (r *restorer) restorePackages(ctx context.Context, steps []*step) {
	var old, added []*step
	for _, step := range steps {
		if step.subject.(*pkg).Version == "" {
			added = append(added, step)
		} else {
			old = append(old, step)
		}
	}
	// An old version may have to replace a new package, and a new package may be needed until the old version is back.
	try := func(action host.PackageAction, steps []*step) error {
		err := r.transact(ctx, action, steps, added)
		for _, step := range steps {
			step.end(err)
		}
		return err
	}
	refused := len(old) > 0 && try(host.Install, old) != nil
	removable := r.removable(ctx, added)
	// apt does not replace a package that is held.
	if len(removable) > 0 && try(host.Remove, removable) == nil && refused {
		_ = try(host.Install, old) // the steps have it
	}
}

// retryPackages keeps the first verdict on those that are refused again, since it was made beside the others.
func (r *restorer) retryPackages(ctx context.Context, steps []*step) {
	first := map[*step]error{}
	for _, step := range steps {
		first[step] = step.err
	}
	r.restorePackages(ctx, steps)
	for _, step := range steps {
		if step.waits {
			step.end(first[step])
		}
	}
}

// removable ends the steps of the packages that must stay, so that they keep no other from going.
func (r *restorer) removable(ctx context.Context, added []*step) []*step {
	if len(added) < 2 {
		return added
	}
	if _, err := r.foresee(ctx, host.Remove, added, added); err == nil {
		return added
	}
	var free, refused []*step
	for _, one := range added {
		_, err := r.foresee(ctx, host.Remove, []*step{one}, added)
		one.end(err)
		if err == nil {
			free = append(free, one)
		} else if _, isRefusal := errors.AsType[tool.Failure](err); isRefusal {
			refused = append(refused, one)
		}
	}
	if len(free) == 0 {
		return nil // the package manager itself may be out of order
	}
	for _, one := range refused {
		one.end(leftAlone("the package manager will not remove it; it may be essential, or needed by a package that is"))
	}
	return free
}

func (r *restorer) transact(ctx context.Context, action host.PackageAction, steps, added []*step) error {
	transaction, err := r.foresee(ctx, action, steps, added)
	if err != nil || len(transaction.Targets) == 0 {
		return err
	}
	return r.ChangePackages(ctx, transaction)
}

// foresee refuses a transaction that takes along any package that is not among those of the run.
func (r *restorer) foresee(ctx context.Context, action host.PackageAction, steps, added []*step) (host.Transaction, error) {
	installed, err := r.Packages(ctx)
	if err != nil {
		return host.Transaction{}, err
	}
	transaction := host.Transaction{Action: action, AllowDowngrades: true, ChangeHeld: true}
	for _, step := range steps {
		before := step.subject.(*pkg)
		now := cmp.Or(installed.Installed[before.Name].Version(), installed.Residual[before.Name])
		if _, has := installed.Installed[before.Name]; action == host.Install || has || installed.Broken[before.Name] {
			transaction.Targets = append(transaction.Targets, host.PackageTarget{Name: before.Name, Version: cmp.Or(before.Version, now)})
		}
	}
	if len(transaction.Targets) == 0 {
		return transaction, nil
	}
	forecast, err := r.Forecast(ctx, transaction, installed)
	if err != nil {
		return transaction, err
	}
	others := slices.DeleteFunc(installed.Lost(forecast.After), func(name string) bool {
		return slices.ContainsFunc(added, func(step *step) bool { return step.thing().Name == name })
	})
	if len(others) > 0 {
		return transaction, leftAlone("that would remove " + strings.Join(others, ", ") + " too")
	}
	return transaction, nil
}

func (r *Recording) ChangePackages(ctx context.Context, transaction host.Transaction) error {
	before, err := r.Packages(ctx)
	if err != nil || !r.recorder.isReal() {
		return r.Host.ChangePackages(ctx, transaction)
	}
	keep := func(name string) {
		// A package manager forgets the hold of what it changes.
		if before.Held[name] {
			r.keep(line{Package: &pkg{Name: name, Hold: new(true)}})
		}
		r.keep(line{Package: &pkg{Name: name, Version: before.Installed[name].Version()}})
	}
	if r.recorder.run.installed == nil {
		r.write(line{Installed: versionsIn(before)})
	}
	for _, target := range transaction.Targets {
		keep(before.Normalize(target.Name))
		if hasAnyPrefix(target.Name, "openssh", "sudo") || servesAccess(host.UnitName(target.Name)) {
			r.risk()
		}
	}
	if transaction.Action == host.Purge || transaction.Action == host.Autopurge {
		r.lose("the configuration and data that purged packages took along")
	}
	r.beforeProgram()
	err = r.Host.ChangePackages(ctx, transaction)
	// Only now are the dependencies known.
	if after, err := r.Packages(context.WithoutCancel(ctx)); err == nil {
		for _, name := range differing(versionsIn(before), versionsIn(after)) {
			keep(name)
		}
	}
	return err
}

func versionsIn(db *host.PackageDB) map[string]string {
	versions := map[string]string{}
	for name, installed := range db.Installed {
		versions[name] = installed.Version()
	}
	return versions
}

func differing(before, after map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return before[name] == after[name] })
}

// nameStrays lists what a transaction may have taken along after its run was killed. Anyone else may have changed those too.
func (r *restorer) nameStrays(ctx context.Context) {
	if r.sealed || r.installed == nil {
		return
	}
	now, err := r.Packages(ctx)
	if err != nil {
		return // each package of the run tells of it
	}
	for _, name := range differing(r.installed.Installed, versionsIn(now)) {
		stray := &pkg{Name: name, Version: r.installed.Installed[name]}
		if r.byKey[stray.key()] == nil {
			lost := fmt.Sprintf("%s, which was %s: it has changed since the run was killed", stray.thing(), stray.was())
			r.lost = append(r.lost, line{State: r.installed.State, Lost: lost})
		}
	}
}

func (r *Recording) HoldPackages(ctx context.Context, names []string, hold bool) error {
	if r.recorder.isReal() {
		before, err := r.Packages(ctx)
		for i := 0; err == nil && i < len(names); i++ {
			r.keep(line{Package: &pkg{Name: names[i], Hold: new(before.Held[names[i]])}})
		}
		r.beforeProgram()
	}
	return r.Host.HoldPackages(ctx, names, hold)
}
