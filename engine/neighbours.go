package engine

import (
	"context"
	"iter"
	"slices"

	"gosalt/engine/low"
	"gosalt/states"
)

// neighbours is what a state may know of the others.
type neighbours struct {
	*run
	t *task
}

func (n neighbours) Requisites() (all []states.Requisite) {
	var targets []*low.Chunk
	for _, requisite := range n.t.Requisites {
		if requisite.Kind == low.Require || requisite.Kind == low.Watch {
			targets = append(targets, requisite.Targets...)
		}
	}
	for _, target := range append(targets, n.t.Loose...) {
		all = append(all, states.Requisite{Declaration: &target.Declaration, State: n.task(target).state})
	}
	return all
}

func (n neighbours) Dependants() (all []*states.Declaration) {
	for chunk := range n.t.RequiredBy() {
		all = append(all, &chunk.Declaration)
	}
	return all
}

// after is empty in a simulation, which has nothing to gain.
func (n neighbours) after() []*task {
	if !n.mode().IsReal() {
		return nil
	}
	return n.tasks[n.t.place+1:]
}

// isPlain reports whether only a failure keeps t from running just once, as it is written.
func (t *task) isPlain() bool {
	return t.state != nil && t.fault == nil && !t.conditional() && !t.Parallel
}

// startAhead stops at a command, after which the work would have to be done again.
func (r *run) startAhead(ctx context.Context) {
	for _, t := range r.tasks {
		if _, isCommand := t.state.(states.Commander); isCommand && !t.conditional() {
			return
		}
		if starter, ok := t.state.(states.Starter); ok && t.isPlain() {
			starter.Start(ctx, r.host)
		}
	}
}

func (n neighbours) Later() iter.Seq[states.State] {
	return func(yield func(states.State) bool) {
		for _, next := range n.after() {
			if next.isPlain() && !yield(next.state) {
				return
			}
		}
	}
}

func (n neighbours) Following() iter.Seq[states.State] {
	t := n.t
	return func(yield func(states.State) bool) {
		previous := t
		for _, next := range n.after() {
			isWaitedFor := previous.Parallel || len(previous.CheckCmd) > 0 || n.failsHard(previous)
			isApart := next.Runas != t.Runas || next.Umask != nil || t.Umask != nil
			if isWaitedFor || isApart || !next.isPlain() || !n.isUnhindered(next, t) || n.isWatched(next) || !yield(next.state) {
				return
			}
			previous = next
		}
	}
}

// isUnhindered reports whether all that next needs has succeeded before first, which may yet fail.
func (r *run) isUnhindered(next, first *task) bool {
	for other := range next.Before(nil) {
		needed := r.task(other)
		if needed.place >= first.place || needed.result == nil || needed.result.Status == Failed || needed.Parallel {
			return false
		}
	}
	return true
}

// isWatched keeps a reaction owed before its cause, and has undo tell that cause.
func (r *run) isWatched(t *task) bool {
	return slices.ContainsFunc(t.Dependants, func(edge low.Edge) bool {
		return edge.Kind == low.Prereq || r.task(edge.Chunk).reacts(edge.Kind)
	})
}
