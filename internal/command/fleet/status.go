package fleet

import (
	"context"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
	"gosalt/internal/minion/journal"
)

// Journal is what a node has answered from its journal. All text in it is the node's word.
type Journal struct {
	Node     string
	Standing journal.Standing
	Lag      Lag
	Runs     []journal.Entry
	Warnings []*diag.Error
	// Err says why there is no answer.
	Err error
}

// Standings asks each node for its last run.
func (f *Fleet) Standings(ctx context.Context, names []string) []Journal {
	journals := f.journals(ctx, names, wire.Task{Kind: wire.Standing})
	for i, answered := range journals {
		if answered.Err == nil {
			journals[i].Lag = f.lagOf(answered.Standing.Has)
		}
		if last := answered.Standing.Last; last != nil && last.Command == journal.Undo {
			journals[i].Lag = Behind
		}
	}
	return journals
}

// Histories asks each node for its latest runs.
func (f *Fleet) Histories(ctx context.Context, names []string, limit int, onlyChanges bool) []Journal {
	return f.journals(ctx, names, wire.Task{Kind: wire.History, Runs: limit, OnlyChanges: onlyChanges})
}

func (f *Fleet) journals(ctx context.Context, names []string, task wire.Task) []Journal {
	journals := make([]Journal, len(names))
	_ = f.each(names, func(i int, name string) error { // faults are results here
		journals[i].Node = name
		done, err := f.readJournal(ctx, name, task)
		if err != nil {
			journals[i].Err = err
			return nil
		}
		journals[i].Standing = done.Standing
		journals[i].Runs = done.Runs
		journals[i].Warnings = diag.Split(done.Warnings.Err())
		return nil
	})
	return journals
}

func (f *Fleet) readJournal(ctx context.Context, name string, task wire.Task) (*wire.Done, error) {
	planned, err := f.plan(ctx, name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := f.withTimeLimit(ctx)
	defer cancel()
	v := &visit{Fleet: f, plan: planned}
	defer v.close()
	task.Words = []string{string(planned.stateDir)}
	done, err := v.do(ctx, &task)
	if err != nil {
		return nil, err
	}
	return done, done.Faults.Err()
}
