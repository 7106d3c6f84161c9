package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"

	"gosalt/engine/low"
	"gosalt/internal/host"
	"gosalt/internal/undo"
	"gosalt/internal/value"
	"gosalt/states"
)

// planner is State.Plan or Watcher.React.
type planner func(states.State, context.Context, *states.Env) (states.Plan, error)

func planReaction(state states.State, ctx context.Context, env *states.Env) (states.Plan, error) { //nolint:revive // shaped like a method expression
	watcher, ok := state.(states.Watcher)
	if !ok {
		return states.Plan{}, fmt.Errorf("%s.%s cannot react to listen; use onchanges", env.Module, env.Function)
	}
	return watcher.React(ctx, env)
}

func (t *task) watches() bool {
	if t.definition.New == nil {
		return false
	}
	_, ok := t.definition.New().(states.Watcher)
	return ok
}

// execute runs a state that its requisites admit, and then its reaction if a watch fired.
func (r *run) execute(ctx context.Context, t *task, gate gate, result *Result) {
	result.reacting = gate.onchanges
	result.causes = gate.triggers
	r.retry(ctx, t, states.State.Plan, nil, result)
	if gate.react && result.Status != Failed && !result.Guarded && !result.Unknown && (!result.Changed() || result.StillReact) {
		own := *result
		result.reacting = true
		result.watching = true
		r.retry(ctx, t, planReaction, gate.watched, result)
		result.Reacted = true
		if own.Changed() {
			changes := own.Changes.Copy()
			value.Update(changes, result.Changes, false)
			result.Comment, result.Changes = own.Comment+"\n"+result.Comment, changes
			result.Status = max(result.Status, own.Status)
		}
	}
	result.noteTriggers(gate.triggers, gate.owed)
}

func (r *run) react(ctx context.Context, t *task, triggers []*low.Chunk, result *Result) {
	result.occasion = occasion{reacting: true, watching: true, causes: triggers}
	r.retry(ctx, t, planReaction, triggers, result)
	result.noteTriggers(triggers, len(triggers) == 0)
}

func (r *Result) noteTriggers(triggers []*low.Chunk, owed bool) {
	if r.Guarded {
		return
	}
	for _, trigger := range triggers {
		r.Triggers = append(r.Triggers, trigger.ID)
	}
	r.Triggers = slices.Compact(r.Triggers)
	if owed {
		r.Triggers = append(r.Triggers, "a change in an earlier run")
	}
}

func (r *run) retry(ctx context.Context, t *task, plan planner, triggers []*low.Chunk, result *Result) {
	var history strings.Builder
	for attempt := 1; ; attempt++ {
		*result = Result{Chunk: result.Chunk, Start: result.Start, occasion: result.occasion}
		r.attempt(ctx, t, plan, triggers, result)
		if t.Retry == nil || !r.mode().IsReal() || attempt >= t.Retry.Attempts || (result.Status != Failed) == t.Retry.Until {
			break
		}
		fmt.Fprintf(&history, "Attempt %d: Returned a result of \"%s\", with the following comment: \"%s\"\n",
			attempt, value.Text(value.Bool(result.Status != Failed)), result.Report.Summary(result.Unplaced()))
		if r.host.Wait(ctx, t.Retry.Interval+rand.N(max(t.Retry.Splay, 0)+1)) != nil {
			break
		}
	}
	result.Comment = history.String() + result.Comment
}

// Summary returns the state's comment, followed by why it failed.
func (r *Result) Summary() string { return r.Report.Summary(r.Err) }

// attempt takes a state once through its guards, plan, change and check_cmd.
func (r *run) attempt(ctx context.Context, t *task, plan planner, triggers []*low.Chunk, result *Result) {
	defer func() {
		// One state's bug must not hide from the operator what the others have changed.
		if cause := recover(); cause != nil {
			result.fail(fmt.Errorf("internal error in %s; please report it: %v\n%s", t.FullFunction(), cause, debug.Stack()))
		}
	}()
	h := host.Scoped(r.host, t.Umask, t.Runas)
	env := r.stateEnv(t, h, triggers)
	recording := r.record(t, env, result)
	defer func() {
		isQuiet := result.Status != Failed && !result.Changed()
		result.Warnings = append(result.Warnings, recording.End(isQuiet)...)
	}()
	effectsBefore := len(h.Unforeseen())
	err := r.checkGuards(ctx, t, env, result)
	if err == nil && !result.Guarded {
		ofGuards := result.Warnings
		err = r.planAndApply(ctx, t, plan, env, recording, result)
		result.Warnings = slices.Concat(ofGuards, result.Warnings)
	}
	if !r.mode().IsReal() {
		err = r.excuse(t, err, effectsBefore, result)
	}
	if err != nil {
		result.fail(err)
	}
	if len(t.CheckCmd) > 0 && r.mode().IsReal() && ctx.Err() == nil {
		r.runCheckCmd(ctx, t, result)
	}
}

func (r *run) planAndApply(ctx context.Context, t *task, planState planner, env *states.Env, recording *undo.Recording, result *Result) error {
	state, err := r.resolveState(ctx, t, env)
	if err != nil {
		return err
	}
	plan, err := planState(state, ctx, env)
	if err == nil && plan.Record != nil {
		upkept := r.host
		if plan.Undoable {
			upkept = env.Host()
		}
		err = plan.Record(upkept)
	}
	if err != nil {
		return err
	}
	result.Report = plan.Preview
	if plan.Apply == nil {
		return nil
	}
	incurred, err := r.incur(t)
	if err == nil {
		err = r.noteReacting(t, result)
	}
	if err != nil {
		result.Report = states.Report{}
		return err
	}
	r.noteAbsent(ctx, state, env)
	r.expectRestarts(ctx, t, recording)
	report, err := plan.Apply(ctx, env.Host())
	if !r.mode().IsReal() && r.excusable(err) || r.mode().IsPreview() && err == nil {
		result.Status = Pending
	} else {
		result.Report = report
	}
	if r.mode().IsReal() {
		r.Env.Files.Forget()
	}
	if (!result.Changed() || result.Cosmetic) && ctx.Err() == nil {
		err = errors.Join(err, r.forgive(incurred))
	}
	return err
}

func (r *run) stateEnv(t *task, h host.Host, triggers []*low.Chunk) *states.Env {
	env := &states.Env{
		Env: r.Env.In(cmp.Or(t.Saltenv, t.Env)).On(h), Journal: r.Journal, Declaration: t.Declaration, Siblings: t.siblings,
		Neighbours: neighbours{r, t},
	}
	env.Runas = cmp.Or(t.Runas, env.Runas)
	if len(r.suppliers) > 0 {
		env.Renderer = lenientRenderer{Renderer: env.Renderer, machine: h}
	}
	for _, trigger := range triggers {
		env.Triggers = append(env.Triggers, trigger.Declaration)
	}
	return env
}
