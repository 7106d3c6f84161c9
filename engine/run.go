// Package engine runs compiled states: one at a time, in Salt's order, through their requisites and guards.
//
// Prepare decodes every state of a low.Program into a Job, whose Refusals end a run before any change. Job.Run
// is then a plain loop: requisites.go and guards.go say whether a state runs, execute.go plans and applies it,
// debts.go keeps its reactions owed, recording.go keeps what undo needs, and excuse.go tells what a simulation cannot know from a failure.
package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/undo"
	"gosalt/states"
)

// ErrInterrupted is the fault of a run whose context was cancelled.
var ErrInterrupted = errors.New("the run was interrupted")

// Job is a program with its arguments decoded, ready to run any number of times.
type Job struct {
	program *low.Program
	decoder *decoder
	decode  func(*low.Chunk) *task
	// tasks are in running order, and byChunk is indexed by Chunk.Index.
	tasks, byChunk []*task
	removers       []states.Remover
	// absent says of the things that the latest run has changed whether the machine lacked them before.
	absent map[host.Thing]bool
}

// Prepare schedules the roots and all that they require, and decodes their arguments. Faults are kept
// for each state's turn; Refusals and Faults tell them beforehand.
func Prepare(ctx context.Context, env *minion.Env, program *low.Program, roots []*low.Chunk, library Library) *Job {
	decoder := newDecoder(env, program, library)
	job := &Job{program: program, decoder: decoder, byChunk: make([]*task, len(program.Chunks))}
	job.decode = func(chunk *low.Chunk) *task { return decoder.decode(ctx, chunk) }
	for _, step := range program.Schedule(roots) {
		t := job.task(step.Chunk)
		var faults diag.List
		faults.Add(step.Fault)
		faults.Add(t.fault)
		t.fault = faults.Err()
		t.place = len(job.tasks)
		job.tasks = append(job.tasks, t)
		if remover, ok := t.state.(states.Remover); ok {
			job.removers = append(job.removers, remover)
		}
	}
	linkSiblings(job.tasks)
	return job
}

// task decodes on demand, since a prereq may preview a chunk that is not scheduled.
func (j *Job) task(chunk *low.Chunk) *task {
	if j.byChunk[chunk.Index] == nil {
		j.byChunk[chunk.Index] = j.decode(chunk)
	}
	return j.byChunk[chunk.Index]
}

// Chunks returns the states in running order.
func (j *Job) Chunks() []*low.Chunk {
	chunks := make([]*low.Chunk, len(j.tasks))
	for i, t := range j.tasks {
		chunks[i] = t.Chunk
	}
	return chunks
}

// Refusals returns why no state may run: the functions and arguments that Salt would act on and gosalt
// cannot, and the ignored arguments that are harmful.
func (j *Job) Refusals() error {
	var faults diag.List
	for _, t := range j.tasks {
		faults.Add(t.harmful())
		faults.Add(unsupported(t.fault))
		faults.Add(unsupported(t.argumentFault))
	}
	return faults.Err()
}

// Faults returns all that is sure to fail a state, and all Refusals.
func (j *Job) Faults() error {
	var faults diag.List
	for _, t := range j.tasks {
		faults.Add(t.harmful())
		faults.Add(t.fault)
		faults.Add(j.program.Lost(t.Chunk, true))
		if t.conditional() {
			faults.Add(unsupported(t.argumentFault))
		} else {
			faults.Add(t.argumentFault)
		}
	}
	return diag.Distinct(faults.Err())
}

// Warnings returns the mistakes that Salt passes over, such as a misspelt argument.
func (j *Job) Warnings() []*diag.Error {
	var faults diag.List
	for _, warning := range j.program.Warnings {
		faults.Add(warning)
	}
	for _, t := range j.tasks {
		for _, warning := range t.unknown {
			faults.Add(warning)
		}
	}
	return diag.Split(diag.Distinct(faults.Err()))
}

// Options say where and how a job runs.
type Options struct {
	// Env's host says whether the run is real, a preview or offline.
	Env     *minion.Env
	Journal *journal.Journal
	// Reload serves reload_grains and reload_pillar. It may be nil.
	Reload func(ctx context.Context, grains, pillar bool) error
	// Continues lets what earlier runs on a simulated host did excuse what this one lacks.
	Continues bool
	// Observer may be nil.
	Observer Observer
	// Recorder keeps what undo needs. It may be nil.
	Recorder *undo.Recorder
	// Seek, if set, looks for a record, so that Claims can tell what the run has created.
	Seek func(context.Context, host.Thing) (bool, error)
}

// Observer follows a run. Its calls never overlap.
type Observer interface {
	// Starting announces a state, of total in all.
	Starting(state string, total int)
	Finished(*Result)
}

type run struct {
	*Job
	Options
	host    host.Host
	outcome Outcome
	turn    turn
	debts   debts
	// lastChange is the latest state that changed something.
	lastChange  *low.Chunk
	suppliers   []supplier
	stopped     bool
	hasParallel bool
	// crowds holds the tally of each whose members have all run.
	crowds map[*low.Crowd]tally
	// foreseen holds the previews for prereqs, as long as the host's generation is foreseenAt.
	foreseen   map[*task]*Result
	foreseenAt uint64
}

func (j *Job) newRun(options Options) *run {
	return &run{Job: j, Options: options, host: options.Env.Host(), crowds: map[*low.Crowd]tally{}}
}

func (r *run) mode() host.RunMode { return r.host.RunMode() }

// Forget leaves the job as if it had never run.
func (j *Job) Forget() {
	j.absent = map[host.Thing]bool{}
	for _, t := range j.tasks {
		t.result = nil
		t.opaque = false
		t.done = nil
	}
}

// Run applies the job.
func (j *Job) Run(ctx context.Context, options Options) *Outcome {
	r := j.newRun(options)
	r.outcome.Warnings = j.Warnings()
	j.Forget()
	if options.Continues {
		earlier := &low.Chunk{Declaration: states.Declaration{ID: "an earlier step"}}
		for _, effect := range r.host.Unforeseen() {
			r.suppliers = append(r.suppliers, supplier{earlier, effect})
		}
	}
	r.hasParallel = r.mode().IsReal() && slices.ContainsFunc(j.tasks, func(t *task) bool { return t.Parallel })
	if r.hasParallel {
		r.host = r.turn.share(r.host, r.Env.Config.MaxParallel)
	}
	for _, t := range j.tasks {
		if announcer, ok := t.state.(states.Announcer); ok {
			announcer.Announce(r.host)
		}
	}
	if r.mode().IsReal() && !r.Env.Config.Mock {
		r.startAhead(ctx)
	}
	for _, t := range j.tasks {
		if t.Parallel && r.mode().IsReal() {
			// It waits for its requisites by itself, and so holds up no other state.
			r.turn.start(t, func() { r.takeTurn(ctx, t) })
		} else {
			r.takeTurn(ctx, t)
		}
	}
	for _, t := range j.tasks {
		r.turn.await(t)
	}
	r.notifyListeners(ctx)
	r.outcome.Err = errors.Join(r.host.FinishPackages(ctx), r.releaseFailed(ctx))
	if ctx.Err() != nil || halted(ctx) && r.outcome.NotRun > 0 {
		r.outcome.Err = ErrInterrupted
	}
	return &r.outcome
}

func (r *run) takeTurn(ctx context.Context, t *task) {
	if r.hasParallel {
		for other := range t.Before(nil) {
			r.turn.await(r.task(other))
		}
	}
	if t.done != nil {
		defer r.turn.admit()()
	}
	if r.stopped || ctx.Err() != nil || halted(ctx) {
		r.outcome.NotRun++
		return
	}
	t.result = r.begin(t.Chunk)

	r.evaluate(ctx, t, t.result)
	r.finish(ctx, t, t.result)
}

func (r *run) begin(chunk *low.Chunk) *Result {
	result := &Result{Chunk: chunk, Start: time.Now()}
	r.outcome.Results = append(r.outcome.Results, result)
	if r.Observer != nil {
		r.Observer.Starting(chunk.FullFunction()+" "+chunk.ID, max(len(r.tasks), len(r.outcome.Results)))
	}
	return result
}

func (r *run) finish(ctx context.Context, t *task, result *Result) {
	if r.foreseenAt != 0 && r.upsetsForesight(t, result) {
		r.foreseenAt = 0
	}
	if result.Changed() {
		r.lastChange = t.Chunk
		r.Env.Memory.ForgetAnswers()
		if (t.ReloadGrains || t.ReloadPillar) && r.Reload != nil {
			if err := r.Reload(ctx, t.ReloadGrains, t.ReloadPillar); err != nil {
				result.fail(err)
			}
		}
	}
	if result.Status == Failed && r.failsHard(t) && !r.mode().IsPreview() {
		r.stopped = true
	}
	result.Duration = time.Since(result.Start)
	result.Unlogged = t.NoLog
	result.Parallel = t.Parallel
	if r.Observer != nil {
		r.Observer.Finished(result)
	}
}

// evaluate takes a state through its requisites, and runs it if they allow.
func (r *run) evaluate(ctx context.Context, t *task, result *Result) {
	if t.fault != nil {
		result.fail(t.fault)
		return
	}
	owed, err := r.owed(t, false)
	if err != nil {
		result.fail(err)
		return
	}
	gate := r.checkRequisites(ctx, t, owed, &foresight{})
	switch {
	case !gate.admits(result):
	case r.Env.Config.Mock:
		result.Comment = "Not called, mocked"
	default:
		r.execute(ctx, t, gate, result)
	}
	r.settle(t, false, result)
}

func (r *run) failsHard(t *task) bool {
	if t.Failhard != nil {
		return *t.Failhard
	}
	return r.Env.Config.Failhard
}

// notifyListeners runs the reactions of `listen`, after all other states. As in Salt, failhard does not
// hold them back.
func (r *run) notifyListeners(ctx context.Context) {
	for _, chunk := range r.program.Listeners {
		t := r.task(chunk)
		if t.result == nil || ctx.Err() != nil {
			continue
		}
		owed, err := r.owed(t, true)
		triggers := r.changedTargets(t, low.Listen)
		err = errors.Join(err, r.program.Lost(chunk, true))
		if err == nil && len(triggers) == 0 && !owed {
			continue
		}
		reaction := *chunk
		reaction.ID, reaction.Function = "listener_"+chunk.ID, "mod_watch"
		result := r.begin(&reaction)
		if err != nil {
			result.fail(err)
		} else {
			r.react(ctx, t, triggers, result)
			r.settle(t, true, result)
		}
		r.finish(ctx, t, result)
	}
}
