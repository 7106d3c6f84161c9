package node

import (
	"context"
	"errors"
	"io/fs"

	"gosalt/engine"
	"gosalt/internal/diag"
	"gosalt/internal/minion/journal"
)

// Run applies a job, and returns what it did with the secrets masked. observer may be nil.
func (n *Node) Run(ctx context.Context, job *engine.Job, coverage Coverage, observer engine.Observer) *engine.Outcome {
	release, err := n.Lock(ctx)
	if err != nil {
		return &engine.Outcome{Err: err}
	}
	defer release()
	if observer != nil {
		observer = maskingObserver{observer, n.Secrets()}
	}
	outcome := n.Rehearse(ctx, job, observer)
	// An interrupted run is recorded too.
	err = n.record(context.WithoutCancel(ctx), job, coverage, outcome)
	if errors.Is(err, fs.ErrPermission) && !n.Host().RunMode().IsReal() {
		err = nil
	}
	outcome.Err = errors.Join(outcome.Err, err, n.Host().Flush())
	return outcome.Masked(n.Secrets())
}

// Rehearse is the part of Run that a simulated node needs: it takes no lock, masks nothing and keeps no history.
func (n *Node) Rehearse(ctx context.Context, job *engine.Job, observer engine.Observer) *engine.Outcome {
	return job.Run(ctx, engine.Options{
		Env: n.Env, Journal: n.journal(), Reload: n.reload, Observer: observer, Continues: n.options.Orchestrated,
	})
}

func (n *Node) journal() *journal.Journal { return journal.Open(n.Env.Config.StateDir()) }

const needsRoot = "run as root, or set root_dir to a folder of your own, or preview with --test or --offline"

// Lock keeps other runs out. Take it before the states render, as their templates may run commands.
// A run that a state starts is part of this one.
func (n *Node) Lock(ctx context.Context) (release func(), err error) {
	machine := n.Host()
	if n.running || !machine.RunMode().IsReal() {
		return func() {}, nil
	}
	dir := n.Env.Config.StateDir()
	if err := journal.MakeDir(machine, dir); err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot create the journal: %w", err).Note(needsRoot)
	}
	unlock, err := machine.Lock(ctx, dir.Join("lock"))
	if errors.Is(err, fs.ErrPermission) {
		return nil, diag.Errorf(diag.Pos{}, "%w", err).Note(needsRoot)
	}
	if err != nil {
		return nil, err
	}
	n.running = true
	return func() {
		n.running = false
		unlock()
	}, nil
}
