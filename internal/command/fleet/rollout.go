package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"gosalt/engine"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/master"
)

// Rollout is a request, and how carefully to spread it.
type Rollout struct {
	Request
	// Pace goes before that of the model. Its MaxFailures is for all stages together. With none anywhere and no
	// batch, a stage that has started goes on, and no stage starts after a failure.
	Pace
	// Excused are nodes whose failure does not count.
	Excused  []string
	Observer Observer
}

// Observer follows a rollout. Its calls never overlap.
type Observer interface {
	// Stage announces the nodes that come next.
	Stage(stage float64, nodes []string)
	// Progress says what a node is at.
	Progress(node, what string)
	// Output passes on a line of a state's command, if the request follows them.
	Output(node, state, line string)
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
	stages := r.prepare(ctx, names)
	order := slices.Sorted(maps.Keys(stages))
	if rollout.Kind == wire.Undo {
		slices.Reverse(order)
	}
	for _, stage := range order {
		r.runStage(ctx, stage, stages[stage])
		f.endStage()
	}
	return nil
}

type runner struct {
	*Fleet
	Rollout

	mutex sync.Mutex
	// failures leaves out those that the model allows their stage.
	failures int
	// lockedOut names a node that has had to take its run back.
	lockedOut string
}

// prepare returns the nodes by stage, without those that are sure to fail.
func (r *runner) prepare(ctx context.Context, names []string) map[float64][]*plan {
	plans := make([]*plan, len(names))
	sift := func(check func(i int) error) {
		_ = r.each(names, func(i int, name string) error { // faults are results here
			if err := check(i); err != nil {
				plans[i] = nil
				r.finish(&Result{Node: name, Outcome: &engine.Outcome{Err: err}, Test: r.Test})
			}
			return nil
		})
	}
	sift(func(i int) (err error) {
		plans[i], err = r.plan(ctx, names[i])
		if err == nil && r.needsPillar() {
			return plans[i].fault
		}
		return err
	})
	if r.Function == "" && r.Kind == "" && !r.Test && len(names) > 1 && r.objection(ctx, r.Pace, true) == nil {
		sift(func(i int) error {
			if plans[i] == nil {
				return nil
			}
			return r.refusal(ctx, plans[i], r.Request)
		})
	}
	stages := map[float64][]*plan{}
	for _, planned := range plans {
		if planned != nil && r.appliesStates() {
			stages[planned.Stage] = append(stages[planned.Stage], planned)
		} else if planned != nil {
			stages[0] = append(stages[0], planned)
		}
	}
	return stages
}

// observe keeps the observer's calls apart.
func (r *runner) observe(tell func(Observer)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	tell(r.Observer)
}

func (r *runner) finish(result *Result) {
	status := result.Status()
	excused := slices.Contains(r.Excused, result.Node) || status == Unreachable && r.options.SkipUnreachable
	r.observe(func(observer Observer) {
		if status != OK && status != NotStarted && !excused {
			r.failures++
		}
		if result.lockedOut {
			r.lockedOut = result.Node
		}
		observer.Finished(result)
	})
}

// objection returns why no node may start now, or nil.
func (r *runner) objection(ctx context.Context, pace Pace, startsStage bool) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	const advice = "--max-failures lets a rollout go on"
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%w: interrupted", master.ErrNotStarted)
	case r.lockedOut != "":
		return fmt.Errorf("%w: the run has locked the controller out of %s", master.ErrNotStarted, Label(r.lockedOut))
	case startsStage && r.MaxFailures == nil && r.failures > 0 && r.changesStates():
		return fmt.Errorf("%w: a node failed before this stage; %s", master.ErrNotStarted, advice)
	case pace.MaxFailures != nil && r.failures > *pace.MaxFailures:
		return fmt.Errorf("%w: more nodes have failed than the %d that the rollout allows", master.ErrNotStarted, *pace.MaxFailures)
	case !startsStage && pace.MaxFailures == nil && pace.Batch.IsSet() && r.failures > 0 && !r.isPreview():
		return fmt.Errorf("%w: a node of the batch failed; %s", master.ErrNotStarted, advice)
	}
	return nil
}

func (r *runner) runStage(ctx context.Context, stage float64, plans []*plan) {
	pace := r.Pace
	if r.changesStates() {
		pace = pace.over(paceOf(plans))
	}
	objection := r.objection(ctx, pace, true)
	if objection == nil {
		names := make([]string, len(plans))
		for i, planned := range plans {
			names[i] = planned.name
		}
		r.Observer.Stage(stage, names)
	}
	// A free slot holds the result of the node that last had it.
	slots := make(chan *Result, min(r.options.Parallel, pace.Batch.Of(len(plans))))
	for range cap(slots) {
		slots <- nil
	}
	var running sync.WaitGroup
	for _, planned := range plans {
		if objection == nil {
			objection = r.await(ctx, pace, <-slots)
		}
		if objection != nil {
			r.finish(&Result{Node: planned.name, Stage: planned.Stage, Outcome: &engine.Outcome{Err: objection}, Test: r.Test})
			continue
		}
		running.Go(func() {
			result := r.run(ctx, planned, r.Request, r.observe)
			r.finish(result)
			slots <- result
		})
	}
	running.Wait()
	if r.MaxFailures == nil && pace.MaxFailures != nil && objection == nil && r.failures <= *pace.MaxFailures {
		r.failures = 0
	}
}

// await returns the objection to the next node, after the pause that the one before it calls for.
func (r *runner) await(ctx context.Context, pace Pace, before *Result) error {
	if err := r.objection(ctx, pace, false); err != nil || before == nil || pace.Pause == nil || r.isPreview() {
		return err
	}
	if before.Changed() || before.Answer != nil {
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(before.ended.Add(time.Duration(*pace.Pause)))):
		}
	}
	return r.objection(ctx, pace, false)
}
