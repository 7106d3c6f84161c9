package check

import (
	"context"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
)

// otherGuesses are unlike each other and the empty answer that a command gets at first: a high version,
// and a failure with much to split.
func otherGuesses() []host.Result {
	return []host.Result{{Stdout: "99.9"}, {Status: 1, Stdout: strings.Repeat("1.1.1.1 1:1 1,1 1=1 1/1 1-1 1 1\n", 4)}}
}

// madeUpAnswers leaves out Python, which gets no answer at all.
func (t *trial) madeUpAnswers() []image.Guess {
	return slices.DeleteFunc(slices.Clone(t.Guesses()), func(guess image.Guess) bool { return guess.Kind == image.NoPython })
}

// weighGuesses runs the subject again with other guesses. An error that does not come back each time rests
// on the guess, and becomes a warning.
func (t *trial) weighGuesses(ctx context.Context) error {
	guesses := t.madeUpAnswers()
	open := func(f *fault) bool {
		return f.severity == Error && f.code != UnknownFunction && f.code != UnknownArgument
	}
	if len(guesses) == 0 || t.scope.Hasty {
		return nil
	}
	for _, guess := range otherGuesses() {
		if !slices.ContainsFunc(t.faults, open) {
			break
		}
		sought := slices.DeleteFunc(slices.Clone(t.faults), func(f *fault) bool { return !open(f) })
		subject := t.Subject
		subject.Secrets = t.Env.Keyring.Secrets
		other, err := t.try(ctx, subject, &retrial{guess, sought})
		if err != nil {
			return err
		}
		other.Close()
		for _, f := range t.faults {
			if open(f) && !slices.ContainsFunc(other.faults, f.confirmedBy) {
				f.doubt(describeGuesses(guesses))
			}
		}
	}
	return nil
}

// retrial is a run with another guess, which is only after the faults of the first.
type retrial struct {
	guess  host.Result
	sought []*fault
}

// seek applies a retrial's job for as long as a fault has not come back.
func (t *trial) seek(ctx context.Context, sought []*fault) {
	isOpen := func(f *fault) bool { return !slices.ContainsFunc(t.faults, f.confirmedBy) }
	// A state's source is read whether or not the run gets that far, so it takes no run.
	for _, chunk := range t.Job.Chunks() {
		lacksSource := func(f *fault) bool {
			return f.code == MissingSource && f.template == nil && f.chunk != nil && f.chunk.Pos == chunk.Pos && isOpen(f)
		}
		if state := t.Job.Decoded(chunk); slices.ContainsFunc(sought, lacksSource) {
			t.templates.beginTurn()
			t.readSource(ctx, state, &engine.Result{Chunk: chunk, Blocked: true})
		}
		for _, f := range sought {
			if f.code == StateFails && f.chunk != nil && f.chunk.Pos == chunk.Pos && t.failsUnprepared(ctx, chunk, f) {
				t.faults = append(t.faults, f)
			}
		}
	}
	if !slices.ContainsFunc(sought, isOpen) {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	t.Apply(ctx, &turns{ctx: ctx, trial: t, afterFault: func() {
		if !slices.ContainsFunc(sought, isOpen) {
			stop()
		}
	}})
}

// failsUnprepared holds for a state that nothing can switch off, and that has this fault on the untouched machine
// as it had after the states before it. So those make no difference.
func (t *trial) failsUnprepared(ctx context.Context, chunk *low.Chunk, f *fault) bool {
	state := t.Job.Decoded(chunk)
	isConditional := func(requisite low.Requisite) bool {
		return requisite.Kind != low.Require && requisite.Kind != low.Watch
	}
	if chunk.Tag() != f.chunk.Tag() || state.State == nil || state.Guarded() || slices.ContainsFunc(chunk.Requisites, isConditional) {
		return false
	}
	t.templates.beginTurn()
	_, err := state.State.Plan(ctx, t.StateEnv(state))
	return slices.ContainsFunc(diag.Split(err), func(single *diag.Error) bool { return atArgument(chunk, single).Summary() == f.Summary() })
}

// confirmedBy holds for the same fault, and for another that stops the same template first: either way the
// template fails.
func (f *fault) confirmedBy(other *fault) bool {
	if f.Pos.String() == other.Pos.String() {
		return f.code == other.code && f.Subject == other.Subject && f.Pos.Column == other.Pos.Column
	}
	return f.template != nil && f.template == other.template || other.chunk == nil && other.template != nil && f.chunk != nil &&
		other.template == f.chunk.Pos.Source
}

func describeGuesses(guesses []image.Guess) string {
	first := guesses[0].String()
	if slices.ContainsFunc(guesses, func(guess image.Guess) bool { return guess != guesses[0] }) {
		return "rests on one of several guesses, such as " + first
	}
	return "rests on a guess, for " + first
}
