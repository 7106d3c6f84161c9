package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gosalt/engine"
)

// Batch is how many nodes of a stage may be at work at once, as a flag's value. The zero Batch is all.
type Batch struct {
	number  int
	percent bool
}

// Set reads N or N%.
func (b *Batch) Set(text string) (err error) {
	text, b.percent = strings.CutSuffix(text, "%")
	if b.number, err = strconv.Atoi(text); err != nil || b.number < 1 || b.percent && b.number > 100 {
		return errors.New("use a number of nodes, such as 5, or a share of a stage, such as 25%")
	}
	return nil
}

// Type names the flag's value.
func (*Batch) Type() string { return "N|N%" }

func (b *Batch) String() string {
	switch {
	case b.number == 0:
		return ""
	case b.percent:
		return strconv.Itoa(b.number) + "%"
	}
	return strconv.Itoa(b.number)
}

func (b *Batch) of(nodes int) int {
	if b.percent {
		return max(nodes*b.number/100, 1)
	}
	return cmp.Or(b.number, nodes)
}

// Rollout is a request, and how carefully to spread it.
type Rollout struct {
	Request
	Batch Batch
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
	if status := result.Status(); status != OK && status != NotStarted {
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
		return fmt.Errorf("%w: interrupted", ErrNotStarted)
	case r.MaxFailures != nil && r.failures > *r.MaxFailures:
		return fmt.Errorf("%w: more nodes have failed than --max-failures %d allows", ErrNotStarted, *r.MaxFailures)
	case r.MaxFailures == nil && r.failures > 0 && startsStage && r.appliesStates() && !r.Test:
		return fmt.Errorf("%w: a node failed before this stage; --max-failures lets a rollout go on", ErrNotStarted)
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
	slots := make(chan struct{}, min(r.options.Parallel, r.Batch.of(len(plans))))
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
