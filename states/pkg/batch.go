package pkg

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// batch lets the first state of a `names` list install the packages of the others too. It keeps their
// changes until their turn, so that each reports its own and whatever watches it fires.
type batch struct {
	// failed is set once a joint transaction has failed. From then on each name goes alone.
	failed bool
	done   map[string]advance
}

// advance is a package that was installed ahead of its state.
type advance struct {
	target   host.PackageTarget
	change   value.Value
	warnings []string
}

// batches holds a run's batches by the ID of their states.
type batches struct{ sync.Map }

func batchOf(env *states.Env) *batch {
	found, _ := minion.Remember[batches](env.Env).LoadOrStore(env.ID, &batch{})
	return found.(*batch)
}

// advances names packages that were installed ahead of their state.
type advances struct{ Names, Warnings []string }

// doneFor returns those of specs that an earlier sibling has installed.
func (b *batch) doneFor(db *host.PackageDB, specs []pkg.Spec) (found advances) {
	for _, spec := range specs {
		if done, ok := b.done[spec.Name]; ok && pkg.Lacking(db, []host.PackageTarget{done.target}) == nil {
			found.Names, found.Warnings = append(found.Names, spec.Name), append(found.Warnings, done.warnings...)
		}
	}
	return found
}

// claim returns the changes that were kept for names, and forgets them.
func (b *batch) claim(names []string) *value.Dict {
	changes := value.NewDict()
	for _, name := range names {
		changes.With(name, b.done[name].change)
		delete(b.done, name)
	}
	return changes
}

// installTogether runs one transaction for first and its siblings. It returns the changes that are not
// a sibling's, and whether first's own packages are now in place.
func (b *batch) installTogether(ctx context.Context, env *states.Env, h host.Host, first Installed, work pkg.Work) (*value.Dict, bool) {
	if b.failed || first.Reinstall || first.DownloadOnly {
		return value.NewDict(), false
	}
	joint, extra := join(ctx, env, first, work)
	if len(extra) == 0 {
		return value.NewDict(), false
	}
	changes, err := pkg.Run(ctx, h, joint)
	db, readErr := h.Packages(ctx)
	if b.failed = err != nil; changes == nil || readErr != nil {
		return value.NewDict(), false
	}
	if b.done == nil {
		b.done = map[string]advance{}
	}
	for _, sibling := range extra {
		if sibling.change = changes.Delete(value.Str(sibling.target.Name)); sibling.change != nil {
			b.done[sibling.target.Name] = sibling
		}
	}
	return changes, pkg.Lacking(db, work.Targets) == nil
}

// join adds the siblings' targets to work. A sibling that cannot be resolved is left to fail on its own turn.
func join(ctx context.Context, env *states.Env, first Installed, work pkg.Work) (joint host.Transaction, extra []advance) {
	var alike []pkg.Request
	for _, state := range env.Siblings {
		if sibling, ok := state.(interface{ request() pkg.Request }); ok && sameOptions(first.Request, sibling.request()) {
			alike = append(alike, sibling.request())
			for _, thing := range things(sibling.request().Selection) {
				env.View().ExpectOffer(thing.Name)
			}
		}
	}
	joint, taken := work.Transaction, map[string]bool{}
	joint.Targets = slices.Clone(joint.Targets)
	for _, target := range work.Targets {
		taken[target.Name] = true
	}
	for _, request := range alike {
		more, err := request.Resolve(ctx, env.Env, host.RefreshOnce)
		for _, target := range more.Targets {
			// A virtual package has no change of its own name to be told by.
			if err == nil && !taken[target.Name] && target.Version != "" {
				taken[target.Name] = true
				joint.Targets, joint.AllowDowngrades = append(joint.Targets, target), joint.AllowDowngrades || more.AllowDowngrades
				extra = append(extra, advance{target: target, warnings: more.Warnings})
			}
		}
	}
	return joint, extra
}

func (i Installed) request() pkg.Request { return i.Request }

func sameOptions(a, b pkg.Request) bool {
	a.Selection, b.Selection = pkg.Selection{}, pkg.Selection{}
	return reflect.DeepEqual(a, b)
}
