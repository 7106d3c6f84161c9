package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"gosalt/engine"
	"gosalt/internal/minion/master"
)

// Rollout is a request, and how carefully to spread it.
type Rollout struct {
	Request
	Batch master.Batch
	// Excused are nodes whose failure does not count.
	Excused []string
	// MaxFailures is how many nodes may fail before no more are started. With nil, a stage that has
	// started goes on, and no stage starts after a failure, unless the request changes no states.
	MaxFailures *int
	Observer    Observer
}

// Observer follows a rollout. Its calls never overlap.
type Observer interface {
	// Stage announces the nodes that come next.
	Stage(stage float64, nodes []string)
	// Progress announces a node's state.
	Progress(node, state string, number, total int)
	// Finished is called once for every node, started or not.
	Finished(*Result)
}

// Run does the rollout on the named nodes, stage by stage. It keeps no result, so that its memory does not
// grow with the fleet. Once ctx ends, no node starts, and those at work stop after their state.
func (f *Fleet) Run(ctx context.Context, names []string, rollout Rollout) error {
	if _, err := f.offer(); err != nil {
		return err
	}
	r := &runner{Fleet: f, Rollout: rollout}
	stages := map[float64][]*plan{}
	plans := make([]*plan, len(names))
	_ = f.each(names, func(i int, name string) error { // faults are results here
		if planned, err := f.plan(ctx, name); err != nil {
			r.finish(&Result{Node: name, Outcome: &engine.Outcome{Err: err}, Test: rollout.Test})
		} else {
			plans[i] = planned
		}
		return nil
	})
	for _, planned := range plans {
		if planned != nil && rollout.appliesStates() {
			stages[planned.Stage] = append(stages[planned.Stage], planned)
		} else if planned != nil {
			stages[0] = append(stages[0], planned)
		}
	}
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		r.runStage(ctx, stage, stages[stage])
		f.endStage()
	}
	return nil
}

type runner struct {
	*Fleet
	Rollout

	mutex    sync.Mutex
	failures int
}

func (r *runner) finish(result *Result) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if status := result.Status(); status != OK && status != NotStarted && !slices.Contains(r.Excused, result.Node) {
		r.failures++
	}
	r.Observer.Finished(result)
}

// objection returns why no node may start now, or nil.
func (r *runner) objection(ctx context.Context, startsStage bool) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%w: interrupted", master.ErrNotStarted)
	case r.MaxFailures != nil && r.failures > *r.MaxFailures:
		return fmt.Errorf("%w: more nodes have failed than --max-failures %d allows", master.ErrNotStarted, *r.MaxFailures)
	case r.MaxFailures == nil && r.failures > 0 && startsStage && r.appliesStates() && !r.Test:
		return fmt.Errorf("%w: a node failed before this stage; --max-failures lets a rollout go on", master.ErrNotStarted)
	}
	return nil
}

func (r *runner) runStage(ctx context.Context, stage float64, plans []*plan) {
	objection := r.objection(ctx, true)
	if objection == nil {
		names := make([]string, len(plans))
		for i, planned := range plans {
			names[i] = planned.name
		}
		r.Observer.Stage(stage, names)
	}
	slots := make(chan struct{}, min(r.options.Parallel, r.Batch.Of(len(plans))))
	var running sync.WaitGroup
	for _, planned := range plans {
		if objection == nil {
			slots <- struct{}{}
			objection = r.objection(ctx, false)
		}
		if objection != nil {
			r.finish(&Result{Node: planned.name, Stage: planned.Stage, Outcome: &engine.Outcome{Err: objection}, Test: r.Test})
			continue
		}
		running.Go(func() {
			r.finish(r.run(ctx, planned, r.Request, func(state string, number, total int) {
				r.mutex.Lock()
				defer r.mutex.Unlock()
				r.Observer.Progress(planned.name, state, number, total)
			}))
			<-slots
		})
	}
	running.Wait()
}
