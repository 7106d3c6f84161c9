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
	return n.run(ctx, job, model{Job: job, coverage: coverage}, observer)
}

func (n *Node) run(ctx context.Context, job *engine.Job, of model, observer engine.Observer) *engine.Outcome {
	release, err := n.Lock(ctx)
	if err != nil {
		return &engine.Outcome{Err: err}
	}
	defer release()
	if err := n.checkVault(ctx, job); err != nil {
		return &engine.Outcome{Err: n.Secrets().Error(err)}
	}
	if observer != nil {
		observer = maskingObserver{observer, n.Secrets()}
	}
	options := n.runOptions(observer)
	options.Recorder = n.startKeeping()
	outcome := job.Run(ctx, options)
	// An interrupted run is recorded too.
	ctx = context.WithoutCancel(ctx)
	claims, err := n.recordManaged(ctx, of, options.Recorder, outcome)
	n.endKeeping(ctx, options.Recorder, outcome)
	n.finishRecord(outcome, err, n.recordHistory(outcome, claims))
	return outcome.Masked(n.Secrets())
}

// finishRecord takes the faults of the journal. A full disk must not fail the run that may be about to free it.
func (n *Node) finishRecord(outcome *engine.Outcome, faults ...error) {
	for _, err := range faults {
		switch {
		case errors.Is(err, fs.ErrPermission) && !n.Host().RunMode().IsReal():
		case journal.IsFull(err):
			outcome.Warnings = append(outcome.Warnings, diag.Split(err)...)
		default:
			outcome.Err = errors.Join(outcome.Err, err)
		}
	}
	outcome.Err = errors.Join(outcome.Err, n.Host().Flush())
}

// Rehearse is the part of Run that a simulated node needs: it takes no lock, masks nothing and keeps no history.
func (n *Node) Rehearse(ctx context.Context, job *engine.Job, observer engine.Observer) *engine.Outcome {
	return job.Run(ctx, n.runOptions(observer))
}

func (n *Node) runOptions(observer engine.Observer) engine.Options {
	options := engine.Options{Env: n.Env, Journal: n.journal(), Reload: n.reload, Observer: observer, Continues: n.options.Orchestrated}
	if n.isAttributed() || n.Host().RunMode().IsOffline() {
		options.Seek = n.seek
	}
	return options
}

func (n *Node) journal() *journal.Journal { return journal.Open(n.Env.Config.StateDir()) }

const needsRoot = "run as root, or set root_dir to a directory of your own, or make a dry run with --test or --offline"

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
