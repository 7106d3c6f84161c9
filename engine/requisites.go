package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/engine/low"
	"gosalt/internal/host/overlay"
)

// gate is what a state's requisites say, once they have run.
type gate struct {
	// failed are the requisites whose failure fails the state.
	failed []*low.Chunk
	// skip is the comment of a state that need not run, and noChangeAhead marks that of a prereq.
	skip          string
	noChangeAhead bool
	// react is set if a watch fired, now or in an earlier run.
	react bool
	// onchanges is set if the state runs only for another's change.
	onchanges bool
	// watched and triggers are the changed targets of watch, and of watch and onchanges.
	watched, triggers []*low.Chunk
	owed              bool
}

// tally sorts the targets of one kind of requisite.
type tally struct {
	count, ran      int
	failed, changed []*low.Chunk
	// cosmetic is set if a target's change was one that triggers nothing.
	cosmetic bool
}

// foresight is where one state's turn is among its prereqs and theirs.
type foresight struct {
	// chain holds the states whose prereq led to the one at hand.
	chain map[*task]bool
}

// checkRequisites judges t.
func (r *run) checkRequisites(ctx context.Context, t *task, owed bool, previewing *foresight) gate {
	g := gate{owed: owed}
	for _, named := range t.Loose {
		if result := r.task(named).result; result != nil && result.Status == Failed {
			g.failed = append(g.failed, named)
		}
	}
	if len(t.Requisites) == 0 {
		return g
	}
	tallies := map[low.Kind]tally{} // made here, so that it stays on the stack
	r.tally(ctx, t, previewing, tallies)
	for _, kind := range []low.Kind{low.Require, low.Watch, low.Onchanges, low.Prereq} {
		g.failed = append(g.failed, tallies[kind].failed...)
	}
	if len(g.failed) == 0 {
		// Otherwise the holder of the prereq has failed for the same cause.
		g.failed = tallies[low.Prerequired].failed
	}
	for _, kind := range []low.Kind{low.RequireAny, low.WatchAny} {
		if tallies[kind].ran == 0 {
			g.failed = append(g.failed, tallies[kind].failed...)
		}
	}
	onchanges, onchangesAny := tallies[low.Onchanges], tallies[low.OnchangesAny]
	if len(onchangesAny.changed) == 0 {
		g.failed = append(g.failed, onchangesAny.failed...)
	}
	g.triggers = slices.Concat(onchanges.changed, onchangesAny.changed)
	g.onchanges = onchanges.count+onchangesAny.count > 0
	noneFailed := func(of tally) bool { return of.count > 0 && len(of.failed) == 0 }
	switch all := tallies[low.OnfailAll]; {
	case tallies[low.Prereq].count > 0 && len(tallies[low.Prereq].changed) == 0:
		g.skip, g.noChangeAhead = "No changes detected", true
	case noneFailed(tallies[low.Onfail]), noneFailed(tallies[low.OnfailAny]), len(all.failed) < all.count:
		g.skip = "State was not run because onfail req did not change"
	case g.onchanges && len(g.triggers) == 0 && !owed:
		g.skip = "State was not run because none of the onchanges reqs changed"
		if onchanges.cosmetic || onchangesAny.cosmetic {
			g.skip = "State was not run because requisites were skipped by another state"
		}
	}
	if t.watches() {
		g.watched = slices.Concat(tallies[low.Watch].changed, tallies[low.WatchAny].changed)
		g.triggers = append(g.triggers, g.watched...)
		g.react = len(g.watched) > 0 || owed && tallies[low.Watch].count+tallies[low.WatchAny].count > 0
	}
	return g
}

func (r *run) tally(ctx context.Context, t *task, previewing *foresight, tallies map[low.Kind]tally) {
	for _, requisite := range t.Requisites {
		own, known := r.crowds[requisite.Crowd]
		if !known {
			own = r.tallyOne(ctx, t, requisite, previewing)
		}
		if !known && requisite.Crowd != nil && own.count == len(requisite.Targets) {
			r.crowds[requisite.Crowd] = own
		}
		sum := tallies[requisite.Kind]
		tallies[requisite.Kind] = tally{
			count: sum.count + own.count, ran: sum.ran + own.ran, cosmetic: sum.cosmetic || own.cosmetic,
			failed: append(sum.failed, own.failed...), changed: append(sum.changed, own.changed...),
		}
	}
}

func (r *run) tallyOne(ctx context.Context, t *task, requisite low.Requisite, previewing *foresight) (sum tally) {
	for _, target := range requisite.Targets {
		result := r.task(target).result
		if requisite.Kind == low.Prereq && result == nil {
			result = r.foreseeOnce(ctx, t, r.task(target), previewing)
		}
		if result == nil || previewing.chain[r.task(target)] {
			continue
		}
		sum.count++
		switch {
		case result.Status == Failed:
			sum.failed = append(sum.failed, target)
			continue
		case requisite.Kind == low.Require || !result.Changed():
		case result.Cosmetic:
			sum.cosmetic = true
		default:
			sum.changed = append(sum.changed, target)
		}
		if !result.Skipped {
			sum.ran++
		}
	}
	return sum
}

// admits reports whether the state is to run, and otherwise writes its result.
func (g gate) admits(result *Result) bool {
	switch {
	case len(g.failed) > 0:
		names := make([]string, len(g.failed))
		for i, chunk := range g.failed {
			names[i] = chunk.SLS + "." + chunk.ID
		}
		result.fail(errors.New("One or more requisite failed: " + strings.Join(slices.Compact(names), ", ")))
		result.Blocked = true
	case g.skip != "":
		result.Comment, result.Skipped = g.skip, !g.noChangeAhead
	default:
		return true
	}
	return false
}

// foreseeOnce spares a state that many chains lead to a preview for each.
func (r *run) foreseeOnce(ctx context.Context, holder, target *task, previewing *foresight) *Result {
	if previewing.chain == nil {
		previewing.chain = map[*task]bool{}
		if now := r.host.Generation() + 1; now != r.foreseenAt {
			r.foreseen = map[*task]*Result{}
			r.foreseenAt = now
		}
	}
	if r.foreseen[target] == nil {
		previewing.chain[holder] = true
		r.foreseen[target] = r.foresee(ctx, holder, target, previewing)
		delete(previewing.chain, holder)
	}
	return r.foreseen[target]
}

// upsetsForesight reports whether a result may bear on a preview that was made before it, apart from what the host counts.
func (r *run) upsetsForesight(t *task, result *Result) bool {
	return result.Status == Failed || result.Changed() ||
		slices.ContainsFunc(t.Dependants, func(edge low.Edge) bool { return edge.Kind != low.Prereq })
}

// foresee previews the target of a prereq on a throwaway overlay.
func (r *run) foresee(ctx context.Context, holder, t *task, previewing *foresight) *Result {
	result := &Result{Chunk: t.Chunk}
	if previewing.chain[t] {
		return result.fail(errors.New("the prereqs form a cycle"))
	}
	if t.fault != nil {
		return result.fail(t.fault)
	}
	env := r.Env.Aside(overlay.New(r.host, overlay.Options{Preview: true, KeepDownloads: r.mode().IsReal()}))
	preview := r.newRun(Options{Env: env, Journal: r.Journal})
	// The state that holds the prereq runs first, and may supply what the target lacks now.
	preview.suppliers = []supplier{{chunk: holder.Chunk}}
	owed, _ := r.owed(t, false) // an unreadable journal fails the target on its own turn
	if gate := r.checkRequisites(ctx, t, owed, previewing); gate.admits(result) {
		preview.execute(ctx, t, gate, result)
	}
	return result
}

func (r *run) changedTargets(t *task, kind low.Kind) []*low.Chunk {
	var changed []*low.Chunk
	for _, requisite := range t.Requisites {
		for _, target := range requisite.Targets {
			if result := r.task(target).result; requisite.Kind == kind && result != nil && result.Changed() && !result.Cosmetic {
				changed = append(changed, target)
			}
		}
	}
	return changed
}
