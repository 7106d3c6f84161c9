package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
)

// debts are the reactions that the journal holds as owed. One is recorded before the change that calls
// for it, and ends when it has succeeded, so no failure, kill or reboot in between can lose it.
type debts struct {
	// inherited come from earlier runs; recorded also holds those of this one.
	inherited, recorded map[journal.Reaction]bool
	// begun holds the reactions that this run has started and not ended.
	begun []journal.Reaction
}

func reactorOf(chunk *low.Chunk, listening bool) journal.Reactor {
	// a/b, a.b and a.b.init name one file.
	sls := strings.TrimSuffix(strings.ReplaceAll(chunk.SLS, "/", "."), ".init")
	reactor := journal.Reactor{SLS: sls, Module: chunk.Module, ID: chunk.ID, Listening: listening}
	// The name is left out where the ID is enough: mending a failed command must not cancel the debt.
	if chunk.Listed {
		reactor.Name = chunk.Name
	}
	return reactor
}

func reactionOf(chunk *low.Chunk, listening bool) journal.Reaction {
	return reactorOf(chunk, listening).Key()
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
		r.outcome.Warnings = append(r.outcome.Warnings, diag.Errorf(diag.Pos{}, "the dry run leaves out reactions that earlier runs still owe: %w", err))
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
	if err := r.loadDebts(); err != nil || len(r.debts.inherited) == 0 {
		return false, err
	}
	reactor := reactorOf(t.Chunk, listening)
	reaction := reactor.Key()
	if r.debts.inherited[reactor.KeyWithoutSLS()] {
		adopted, err := r.Journal.Adopt(r.host, reactor)
		if err != nil {
			return false, err
		}
		if adopted {
			delete(r.debts.inherited, reactor.KeyWithoutSLS())
			r.debts.inherited[reaction] = true
			r.debts.recorded[reaction] = true
		}
	}
	if r.debts.inherited[reaction] && r.Journal.CutOffByShutdown(r.host, reaction) {
		// It may be what shut the machine down. Under a timer, repeating it would never end.
		cutOff := diag.Errorf(t.Pos, "the machine shut down during the reaction of '%s', which is not repeated", t.ID)
		r.outcome.Warnings = append(r.outcome.Warnings, cutOff.Note("if it was not meant to restart the machine, check that its work is done"))
		delete(r.debts.inherited, reaction)
		return false, r.forgive([]journal.Reaction{reaction})
	}
	return r.debts.inherited[reaction], nil
}

// noteReacting tells the journal that a reaction starts, before the change that it makes.
func (r *run) noteReacting(t *task, result *Result) error {
	if len(r.debts.recorded) == 0 || !r.mode().IsReal() || !result.reacting {
		return nil
	}
	reaction := reactionOf(t.Chunk, result.Chunk != t.Chunk)
	if !r.debts.recorded[reaction] || slices.Contains(r.debts.begun, reaction) {
		return nil
	}
	r.debts.begun = append(r.debts.begun, reaction)
	return r.Journal.Reacting(r.host, reaction)
}

// releaseFailed leaves the reactions that failed by themselves plainly owed, so that they outlast a later reboot.
func (r *run) releaseFailed(ctx context.Context) error {
	if len(r.debts.begun) == 0 || host.IsShuttingDown(ctx, r.host) || ctx.Err() != nil {
		return nil
	}
	for _, reaction := range r.debts.begun {
		if err := r.Journal.Owe(r.host, reaction); err != nil {
			return err
		}
	}
	return nil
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
		r.debts.begun = slices.DeleteFunc(r.debts.begun, func(begun journal.Reaction) bool { return begun == reaction })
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
