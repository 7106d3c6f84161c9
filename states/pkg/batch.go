package pkg

import (
	"context"
	"reflect"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// batch lets a state install the packages of the next ones too, such as those of its `names` list. It keeps their
// changes until their turn, so that each reports its own and whatever watches it fires.
type batch struct {
	// failed holds the IDs of the states whose joint transaction has failed. Each of their names goes alone.
	failed map[string]bool
	done   map[string]advance
}

// advance is a package that was installed ahead of its state.
type advance struct {
	target host.PackageTarget
	// share names the packages that its state brings. With takesRest, so does any that is in no share.
	share     []string
	takesRest bool
	changes   *value.Dict
	warnings  []string
}

func batchOf(env *states.Env) *batch {
	b := minion.Remember[batch](env.Env)
	if b.done == nil {
		b.done = map[string]advance{}
		b.failed = map[string]bool{}
	}
	return b
}

// advances names packages that were installed ahead of their state.
type advances struct{ Names, Warnings []string }

// doneFor returns those of specs that an earlier sibling has installed.
func (b *batch) doneFor(db *host.PackageDB, specs []pkg.Spec) (found advances) {
	for _, spec := range specs {
		if done, ok := b.done[spec.Name]; ok && db.Has(done.target) {
			found.Names = append(found.Names, spec.Name)
			found.Warnings = append(found.Warnings, done.warnings...)
		}
	}
	return found
}

// claim returns the changes that were kept for names, and forgets them.
func (b *batch) claim(names []string) *value.Dict {
	changes := value.NewDict()
	for _, name := range names {
		value.Update(changes, b.done[name].changes, false)
		delete(b.done, name)
	}
	return changes
}

// joint is one transaction for a state and its siblings.
type joint struct {
	host.Transaction
	// extra holds the siblings' packages. Without any, the state goes alone.
	extra []advance
	// taken are the packages that are in some share.
	taken map[string]bool
}

// installTogether returns the changes that are not a sibling's, and whether the state's own targets are now in place.
func (b *batch) installTogether(ctx context.Context, h host.Host, id string, together joint, own []host.PackageTarget) (*value.Dict, bool) {
	if len(together.extra) == 0 {
		return value.NewDict(), false
	}
	changes, err := pkg.Run(ctx, h, together.Transaction)
	b.failed[id] = err != nil
	db, err := h.Packages(context.WithoutCancel(ctx))
	if changes == nil || err != nil {
		return value.NewDict(), false
	}
	for _, sibling := range together.extra {
		if !db.Has(sibling.target) {
			continue
		}
		sibling.changes = value.NewDict()
		for _, name := range slices.Collect(changes.Names()) {
			if name == sibling.target.Name || slices.Contains(sibling.share, name) || sibling.takesRest && !together.taken[name] {
				sibling.changes.With(name, changes.Delete(value.Str(name)))
			}
		}
		b.done[sibling.target.Name] = sibling
	}
	return changes, pkg.Lacking(db, own) == nil
}

// join adds the siblings' targets to work. A sibling that cannot be resolved, or is held, is left to its own turn.
func (b *batch) join(ctx context.Context, env *states.Env, first pkg.Request, work pkg.Work) joint {
	together := joint{Transaction: work.Transaction}
	if b.failed[env.ID] || first.Reinstall || first.DownloadOnly || len(work.Targets) == 0 {
		return together
	}
	together.Targets = slices.Clone(together.Targets)
	for _, request := range alike(env, first) {
		more, err := request.Resolve(ctx, env.Env, host.RefreshOnce)
		if err != nil || more.ChangeHeld {
			continue
		}
		for _, target := range more.Targets {
			// A virtual package has no change of its own name to be told by.
			if !together.Names(target.Name) && target.Version != "" {
				together.Targets = append(together.Targets, target)
				together.AllowDowngrades = together.AllowDowngrades || more.AllowDowngrades
				together.extra = append(together.extra, advance{target: target, warnings: more.Warnings})
			}
		}
	}
	return together
}

// alike returns the requests of the siblings that have first's options, and announces their packages.
func alike(env *states.Env, first pkg.Request) []pkg.Request {
	var requests []pkg.Request
	for _, state := range env.Siblings {
		sibling, ok := state.(interface{ request() pkg.Request })
		if !ok || !sameOptions(first, sibling.request()) {
			continue
		}
		requests = append(requests, sibling.request())
		for _, thing := range things(sibling.request().Selection) {
			env.View().ExpectOffer(thing.Name)
		}
	}
	return requests
}

func sameOptions(a, b pkg.Request) bool {
	a.Selection = pkg.Selection{}
	b.Selection = pkg.Selection{}
	return reflect.DeepEqual(a, b)
}
