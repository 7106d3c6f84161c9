package engine

import (
	"errors"
	"io/fs"
	"slices"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/minion/journal"
)

// debts are the reactions that the journal holds as owed. One is recorded before the change that calls
// for it, and ends when it has succeeded, so no failure, kill or reboot in between can lose it.
type debts struct {
	// inherited come from earlier runs; recorded also holds those of this one.
	inherited, recorded map[journal.Reaction]bool
}

func reactionOf(chunk *low.Chunk, listening bool) journal.Reaction {
	// The name is left out where the ID is enough: mending a failed command must not cancel the debt.
	name := ""
	if chunk.Listed {
		name = chunk.Name
	}
	return journal.NewReaction(chunk.Module, chunk.ID, name, listening)
}

// reacts reports whether a requisite of this kind makes t act on its target's changes.
func (t *task) reacts(kind low.Kind) bool {
	return kind == low.Onchanges || kind == low.OnchangesAny ||
		(kind == low.Watch || kind == low.WatchAny || kind == low.Listen) && t.watches()
}

func (r *run) loadDebts() error {
	if r.debts.recorded != nil {
		return nil
	}
	owed, err := r.Journal.Owed(r.host)
	if !r.mode().IsReal() && errors.Is(err, fs.ErrPermission) {
		r.outcome.Warnings = append(r.outcome.Warnings, diag.Errorf(diag.Pos{}, "the preview leaves out reactions that earlier runs still owe: %w", err))
	} else if err != nil {
		return err
	}
	r.debts = debts{inherited: map[journal.Reaction]bool{}, recorded: map[journal.Reaction]bool{}}
	for _, reaction := range owed {
		r.debts.inherited[reaction], r.debts.recorded[reaction] = true, true
	}
	return nil
}

// owed reports whether an earlier run left t's reaction undone.
func (r *run) owed(t *task, listening bool) (bool, error) {
	if !slices.ContainsFunc(t.Requisites, func(requisite low.Requisite) bool {
		return (requisite.Kind == low.Listen) == listening && t.reacts(requisite.Kind)
	}) {
		return false, nil
	}
	err := r.loadDebts()
	return r.debts.inherited[reactionOf(t.Chunk, listening)], err
}

// incur records the reactions that a change of t will call for, and returns the new ones.
func (r *run) incur(t *task) ([]journal.Reaction, error) {
	var incurred []journal.Reaction
	for _, edge := range t.Dependants {
		dependant := r.task(edge.Chunk)
		hasRun := dependant.result != nil && edge.Kind != low.Listen
		if !r.mode().IsReal() || hasRun || !dependant.reacts(edge.Kind) {
			continue
		}
		if err := r.loadDebts(); err != nil {
			return nil, err
		}
		if reaction := reactionOf(edge.Chunk, edge.Kind == low.Listen); !r.debts.recorded[reaction] {
			if err := r.Journal.Owe(r.host, reaction); err != nil {
				return nil, err
			}
			r.debts.recorded[reaction], incurred = true, append(incurred, reaction)
		}
	}
	if len(incurred) == 0 {
		return nil, nil
	}
	return incurred, r.host.Flush()
}

// forgive ends debts: those for a change that did not come about, or whose reaction is done.
func (r *run) forgive(reactions []journal.Reaction) error {
	for _, reaction := range reactions {
		if err := r.Journal.Settle(r.host, reaction); err != nil {
			return err
		}
		delete(r.debts.recorded, reaction)
	}
	return nil
}

// settle ends t's debt, unless its reaction failed.
func (r *run) settle(t *task, listening bool, result *Result) {
	if len(r.debts.recorded) == 0 || !r.mode().IsReal() || result.Status == Failed {
		return
	}
	if reaction := reactionOf(t.Chunk, listening); r.debts.recorded[reaction] {
		// What the reaction wrote must be on the disk before the debt leaves it.
		if err := errors.Join(r.host.Flush(), r.forgive([]journal.Reaction{reaction})); err != nil {
			result.fail(err)
		}
	}
}
