package fleet

import (
	"context"
	"errors"
	"sync"
	"time"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/mine"
	"gosalt/internal/value"
)

// bootPoll is the pause between two attempts to reach a node that is restarting.
const bootPoll = 2 * time.Second

// Orchestra is the fleet as an orchestration sees it: a master.Fleet.
type Orchestra struct {
	fleet *Fleet
	// watch returns the observer of a step.
	watch func(names []string) Observer
	// boots maps each node to the boot that it last answered from.
	boots sync.Map
}

// Orchestra returns the fleet for an orchestration. Steps may overlap, and so may the calls of their observers.
func (f *Fleet) Orchestra(watch func(names []string) Observer) *Orchestra {
	return &Orchestra{fleet: f, watch: watch}
}

// step returns a fleet that knows nothing of the nodes yet, since an earlier step may have changed them.
func (o *Orchestra) step(named []string) *Fleet {
	return &Fleet{controller: o.fleet.controller, named: named}
}

func (o *Orchestra) Select(ctx context.Context, wanted master.Target) ([]string, error) {
	return o.step(nil).Choose(ctx, wanted)
}

func (o *Orchestra) Run(ctx context.Context, names []string, job master.Job) ([]master.Answer, error) {
	gathered := &gatherer{Observer: o.watch(names), boots: &o.boots, answers: map[string]master.Answer{}}
	rollout := Rollout{Pace: Pace{Batch: job.Batch}, Excused: job.Excused, Observer: gathered}
	rollout.Request = Request{Test: job.Preview, Function: job.Function, Arguments: job.Arguments, FalseFails: job.FalseFails}
	// Without a batch or a tolerance, the nodes' stages end at the first that has a failure.
	switch {
	case job.Batch.IsSet() && !job.Preview:
		rollout.MaxFailures = &job.Tolerated
	case job.Tolerated > 0:
		rollout.MaxFailures = new(len(names))
	}
	if err := o.step(names).Run(ctx, names, rollout); err != nil {
		return nil, err
	}
	answers := make([]master.Answer, len(names))
	for i, name := range names {
		answers[i] = gathered.answers[name]
	}
	return answers, nil
}

// Get makes the orchestra the controller's mine. It is asked anew each time, as steps change it.
func (o *Orchestra) Get(query mine.Query) (*value.Dict, error) {
	// The context of mine.get does not reach a source; a node that is silent is given up all the same.
	answers, err := o.step(nil).mineFor(context.Background(), "").Get(query)
	if guarded, ok := errors.AsType[*guardedError](err); ok {
		return nil, errors.Join(err, guarded.reasons)
	}
	return answers, err
}

type gatherer struct {
	Observer
	boots   *sync.Map
	answers map[string]master.Answer
}

func (g *gatherer) Finished(result *Result) {
	if result.boot != "" {
		g.boots.Store(result.Node, result.boot)
	}
	g.answers[result.Node] = result.AsAnswer()
	g.Observer.Finished(result)
}

// AsAnswer returns the result of a function.
func (r *Result) AsAnswer() master.Answer {
	return master.Answer{Node: r.Node, Value: r.Answer, Retcode: r.Retcode, Err: r.Err, Secrets: r.secrets}
}

func (o *Orchestra) AwaitBoot(ctx context.Context, name string) error {
	planned, err := o.step(nil).plan(ctx, name)
	if err != nil {
		return err
	}
	earlier, _ := o.boots.Load(name)
	reason := errors.New("it is still starting")
	for ctx.Err() == nil {
		// Under --skip-unreachable, a fleet does not try again a node that it has found down.
		boot, err := o.step(nil).bootOf(ctx, planned)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			reason = err
		case boot == earlier:
			reason = errors.New("it has not gone down")
		default:
			o.boots.Store(name, boot)
			return nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(bootPoll):
		}
	}
	return reason
}

func (f *Fleet) bootOf(ctx context.Context, planned *plan) (string, error) {
	f.inquiring <- struct{}{}
	defer func() { <-f.inquiring }()
	v := &visit{Fleet: f, plan: planned}
	defer v.close()
	done, err := v.do(ctx, &wire.Task{Kind: wire.Boot})
	if err != nil {
		return "", err
	}
	return done.Boot, nil
}
