package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/engine/pybridge"
	"gosalt/engine/sim"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/host"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/minion/python"
	"gosalt/internal/value"
	"gosalt/states"
)

// trial is one pass over a subject, with the faults that it met.
type trial struct {
	*validation
	*sim.Node
	faults    []*fault
	templates *templateWatch
	// broken holds the sources of the SLS files whose states are missing from the job.
	broken []*diag.Source
	// incomplete is set once a state has not had its effect, which may be what a later one lacks.
	incomplete bool
	lookups    *lookups
	pillarKeys []*pillarKey
	suspects   map[writtenKey]Finding
	// mistakes are the warnings that arise while templates run, and belong to no state's turn.
	mistakes []*fault
	// unlikely holds the missing things that have been reported.
	unlikely []host.Thing
	// refused is set if apply would run no state on the simulated node.
	refused bool
}

// fault is a finding in the making, not yet masked.
type fault struct {
	*diag.Error
	code     Code
	severity finding.Severity
	// chunk is the state at fault or being run, and template the outermost one being rendered. Either may be nil.
	chunk    *low.Chunk
	template *diag.Source
	// refuses marks a fault for which apply runs no state, and fails one that fails a state of the run.
	refuses, fails bool
	// lacksFact marks a template that fails on what the simulated node is, and not on a made-up answer.
	lacksFact bool
	disowned  bool
}

// doubt makes a warning of an error that is not certain, and says why.
func (f *fault) doubt(reason string) {
	if f.severity == Error {
		f.severity, f.Error = Warning, f.Note(reason)
	}
}

// disown is for a fault that the check itself may have made, by its choice of pillar or node. All that is known is
// that the place is not checked.
func (f *fault) disown(reason string) {
	if f.severity == Error {
		f.code = NotChecked
		f.disowned = true
		f.doubt(reason)
	}
}

// try compiles a subject and applies it once. again is nil for the first trial.
func (v *validation) try(ctx context.Context, subject sim.Subject, again *retrial) (*trial, error) {
	t := &trial{validation: v}
	t.templates = &templateWatch{trial: t, turnStart: -1, busy: true, texts: map[string]string{}}
	if again == nil && !v.compileOnly {
		t.lookups = newLookups(t)
		ctx = expr.WithReader(ctx, t.lookups.hear)
	}
	if again != nil {
		subject.Profile.Guess = &again.guess
	}
	subject.Renderer = t.templates.wrap
	run, err := sim.Start(ctx, v.project, subject)
	if run == nil {
		return nil, err
	}
	t.Node = run
	for _, warning := range run.Warnings {
		t.warn(BadPillar, nil, warning)
	}
	if err != nil {
		// States that are rendered on half a pillar would only fail for that reason.
		t.add(BadPillar, nil, err)
		t.markRefusals()
		t.qualify()
		return t, nil
	}
	t.templates.busy = false
	if t.lookups != nil {
		subject.Watch.Unseen(func() { t.pillarKeys = listKeys(nil, t.Env.Pillar, nil, "", 0) })
	}
	t.compile(ctx)
	switch {
	case v.compileOnly:
	case again != nil:
		t.seek(ctx, again.sought)
	default:
		t.Apply(ctx, &turns{ctx: ctx, trial: t})
	}
	t.qualify()
	return t, nil
}

// add records each fault of err, under the code of the step unless it has one of its own.
func (t *trial) add(step Code, chunk *low.Chunk, err error) []*fault {
	before := len(t.faults)
	for _, single := range diag.Split(err) {
		code, severity := classify(single, step)
		t.faults = append(t.faults, &fault{Error: single, code: code, severity: severity, chunk: chunk})
	}
	return t.faults[before:]
}

func (t *trial) warn(code Code, chunk *low.Chunk, warning *diag.Error) {
	t.faults = append(t.faults, &fault{Error: warning, code: code, severity: Warning, chunk: chunk})
}

func (t *trial) compile(ctx context.Context) {
	for _, single := range diag.Split(t.Compile(ctx)) {
		// Two states that wait for each other are reported with the longer cycles.
		t.refused = true
		if !errors.Is(single, high.ErrMutual) && t.add(BadState, nil, single)[0].code != MissingRequisite {
			t.broken = append(t.broken, single.Pos.Source)
		}
	}
	t.markRefusals()
	t.incomplete = len(t.broken) > 0
	for _, warning := range t.Program.Warnings {
		t.warn(NoEffect, nil, warning)
	}
	before := len(t.faults)
	for _, chunk := range t.Job.Chunks() {
		t.addDecoding(t.Job.Decoded(chunk))
	}
	refusals := map[string]bool{}
	for _, refusal := range diag.Split(t.Job.Faults()) {
		refusals[refusal.Summary()] = true
		t.refused = true
	}
	for _, f := range t.faults[before:] {
		f.refuses = refusals[f.Summary()]
	}
}

func (t *trial) addDecoding(state engine.Decoded) {
	step := BadArgument
	if state.Definition.New == nil {
		step = UnknownFunction
	}
	t.add(step, state.Chunk, state.Fault)
	for _, added := range t.add(BadArgument, state.Chunk, state.ArgumentFault) {
		if added.code != Unsupported {
			doubtIfSwitchedOff(added, state)
		}
	}
	for _, unknown := range state.Unknown {
		if errors.Is(unknown, engine.ErrHarmful) || losesArgument(state, unknown) {
			t.add(UnknownArgument, state.Chunk, unknown)
		} else {
			t.warn(UnknownArgument, state.Chunk, withoutFarHint(state, unknown))
		}
	}
}

// losesArgument holds for a slip, such as content for contents, that leaves the state without what its author
// meant to give it. Any other unknown argument is spare, as in formulas for another Salt.
func losesArgument(state engine.Decoded, unknown *diag.Error) bool {
	return diag.IsSlip(unknown.Subject, unknown.Nearest) && state.Arguments.Field(unknown.Nearest) == nil &&
		args.Declares(state.Definition.New(), unknown.Nearest)
}

// withoutFarHint suggests no argument that the state has already, such as source for force.
func withoutFarHint(state engine.Decoded, unknown *diag.Error) *diag.Error {
	if diag.IsSlip(unknown.Subject, unknown.Nearest) || state.Arguments.Field(unknown.Nearest) == nil {
		return unknown
	}
	plain := *unknown
	plain.Notes = nil
	return &plain
}

// doubtIfSwitchedOff allows for a guard that keeps a state from running exactly when it would fail. A
// command's answer changes from node to node, but a constant or a function can follow the pillar.
func doubtIfSwitchedOff(f *fault, state engine.Decoded) {
	if slices.ContainsFunc(state.Conditions(), func(condition value.Value) bool {
		_, isCommand := condition.(value.Str)
		return !isCommand
	}) {
		f.doubt("the state's guard may keep it from running")
	}
}

// turns follows the first pass, and implements engine.Observer.
type turns struct {
	ctx context.Context
	*trial
	// afterFault, if set, is called after each turn that has added one.
	afterFault func()
}

func (t *turns) Starting(string, int) { t.templates.beginTurn() }

func (t *turns) Finished(result *engine.Result) {
	state := t.Job.Decoded(result.Chunk)
	ranAndFailed := result.Status == engine.Failed && !result.Blocked && state.Fault == nil && state.ArgumentFault == nil
	if ranAndFailed {
		t.addFailure(state, result)
	}
	for _, f := range t.faults {
		// A state with a guard or an onchanges looks at its arguments only now.
		f.fails = f.fails || f.chunk == state.Chunk && f.code == BadArgument && result.Status == engine.Failed
	}
	if messenger, speaks := state.State.(states.Messenger); speaks && len(result.Warnings) > 0 {
		for _, warning := range messenger.Messages() {
			t.warn(FormulaWarning, state.Chunk, diag.Errorf(state.Pos, "%s", warning))
		}
	}
	if result.Unlikely != "" {
		t.warnOfUnlikely(state, result)
	}
	if result.Unknown && errors.Is(result.Awaited, python.ErrForbidden) {
		t.warn(NotChecked, state.Chunk, diag.Errorf(state.Pos, "%s is the formula's own Python, which runs only with --python", state.FullFunction()))
	}
	for _, added := range t.templates.endTurn() {
		added.fails = added.template != nil && added.code != NotChecked || added.fails
	}
	if t.templates.rendered == nil {
		t.readSource(t.ctx, state, result)
	}
	for _, added := range t.templates.endTurn() {
		added.chunk = state.Chunk
		if result.Guarded {
			doubtIfSwitchedOff(added, state)
		}
	}

	t.lintContent(t.ctx, state)
	t.incomplete = t.incomplete || result.Status == engine.Failed
	if t.afterFault != nil && len(t.templates.endTurn()) > 0 {
		t.afterFault()
	}
}

// warnOfUnlikely names a missing account or record once, and says no more than is known.
func (t *trial) warnOfUnlikely(state engine.Decoded, result *engine.Result) {
	if slices.Contains(t.unlikely, result.Lacking) {
		return
	}
	t.unlikely = append(t.unlikely, result.Lacking)
	unlikely := diag.Errorf(diag.Pos{}, "no earlier state creates the %s", result.Lacking).About(result.Lacking.Name)
	hint := result.Unlikely
	for _, chunk := range t.Job.Chunks() {
		if slices.Contains(states.Owned(t.Job.Decoded(chunk).State), result.Lacking) {
			hint = "'" + chunk.ID + "' at " + chunk.Pos.String() + " does, but not before this; require it"
		}
	}
	t.warn(MissingOnNode, state.Chunk, atArgument(state.Chunk, unlikely).Note(hint).Note("an earlier package or command may still supply it"))
}

func (t *trial) addFailure(state engine.Decoded, result *engine.Result) {
	for _, single := range diag.Split(result.Err) {
		if code, _ := classify(single, StateFails); code == MissingOnNode && t.incomplete {
			continue
		}
		added := t.add(StateFails, state.Chunk, atArgument(state.Chunk, single))[0]
		added.fails = true
		switch {
		case added.code == MissingSource:
		case result.Unanswered:
			added.doubt("rests on a guess: " + result.Caveat)
		case pybridge.IsPython(state.State):
			added.doubt("rests on a guess: Python does not see the files that the node's packages and commands make")
		case added.code == MissingOnNode && t.project.Checkout != "":
			added.doubt("rests on a guess: that no other formula provides it")
		}
	}
}

// atArgument moves a fault from its state's line to the argument that holds its subject.
func atArgument(chunk *low.Chunk, single *diag.Error) *diag.Error {
	placed := *single
	placed.Pos = placed.Pos.Or(chunk.Pos)
	if placed.Pos != chunk.Pos {
		return &placed
	}
	if code, _ := classify(single, StateFails); code == MissingSource || code == UnverifiedDownload {
		placed.Pos = chunk.Place("source")
		return &placed
	}
	missing, _ := errors.AsType[host.MissingError](single)
	subject := value.Str(cmp.Or(missing.Thing.Name, diag.SubjectOf(single)))
	for _, argument := range chunk.Arguments.Entries() {
		list, _ := argument.Value.(*value.List)
		names := argument.Value == value.Value(subject) || list != nil && value.Contains(list.Items, subject)
		if subject != "" && names && argument.Key != value.Str("name") {
			placed.Pos = argument.Pos.Or(chunk.Pos)
			break
		}
	}
	return &placed
}

func (t *trial) findings() []Finding {
	findings := make([]Finding, len(t.faults))
	for i, f := range t.faults {
		findings[i] = t.finding(f)
	}
	return findings
}

// finding masks a fault. A comment at a state's ID or function silences all that concerns the state.
func (t *trial) finding(f *fault) Finding {
	var related []diag.Pos
	if f.chunk != nil {
		related = []diag.Pos{f.chunk.Pos, f.chunk.IDPos}
	}
	return finding.New(f.code, f.severity, diag.Split(t.Node.Secrets().Error(f.Error))[0], related...)
}
