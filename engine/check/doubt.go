package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/jinja"
	"gosalt/internal/source/fileroots"
)

// qualify turns into warnings the errors that may only follow from what this check cannot see.
func (t *trial) qualify() {
	t.faults = slices.DeleteFunc(t.faults, t.followsFromBrokenSLS)
	t.excuseSample()
	for _, f := range t.faults {
		formula := t.absentFormula(f)
		t.doubtUnasked(f)
		t.doubtUnreached(f)
		switch {
		case formula != "":
			f.code = MissingFormula
			f.doubt("add a checkout of the formula that has " + formula + " with --formulas")
		case f.code == MissingRequisite && len(t.broken) > 0 && f.Nearest == "":
			f.doubt("it may be in an SLS that could not be read")
		case f.code == MissingRequisite && t.Subject.Piece && f.Nearest == "":
			f.doubt("it may be in another SLS of the formula; name those that run together")
		case len(t.madeUpAnswers()) > 0 && t.failsOn(f, fromAnswers):
			f.doubt("rests on a guess: the line uses a command or the mine; set simulate in gosalt.yml")
		case len(t.madeUpAnswers()) > 0 && t.isGiven(f, fromAnswers):
			f.doubt("rests on a guess: an argument comes from a command or the mine; set simulate in gosalt.yml")
		case t.failsOn(f, fromGrains|fromFacts):
			f.lacksFact = true
			f.doubt("rests on a guess: the line uses a grain or another fact of the machine; set simulate in gosalt.yml")
		}
	}
}

// followsFromBrokenSLS holds for a requisite that names something of an SLS whose fault is reported, or that
// may lie among the unknown includes of one.
func (t *trial) followsFromBrokenSLS(f *fault) bool {
	return f.code == MissingRequisite && slices.ContainsFunc(t.broken, func(source *diag.Source) bool {
		if source == nil {
			return false
		}
		if f.Nearest == "" && strings.Contains("\n"+source.Text, "\ninclude:") {
			return true
		}
		for line := range strings.Lines(source.Text) {
			if id, isKey := strings.CutSuffix(strings.TrimRight(line, " \r\n"), ":"); isKey && id == f.Subject {
				return true
			}
		}
		return false
	})
}

// foreignName returns the formula or the Python module that a fault misses, or "".
func foreignName(f *fault) string {
	subject := fileroots.Sought(f.Error)
	if errors.Is(f.Error, high.ErrNoSLS) || errors.Is(f.Error, jinja.ErrNotFound) || errors.Is(f.Error, catalog.ErrUnknown) {
		subject = diag.SubjectOf(f.Error)
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(subject, "/", "."), ".")
	return name
}

// absentFormula returns what a checkout needs from another formula, unless it looks like a slip.
func (t *trial) absentFormula(f *fault) string {
	// A fault without a place is in a name that the user gave.
	if t.project.Checkout == "" || !f.Pos.Known() || f.code == Unsupported || f.Nearest != "" {
		return ""
	}
	name, env := foreignName(f), t.Env
	if name == "" {
		return ""
	}
	known, _ := env.Files.SLSNames(env.Saltenv)
	known = slices.Clone(known)
	for i, sls := range known {
		known[i], _, _ = strings.Cut(sls, ".")
	}
	if f.code != MissingSource && (catalog.SaltStates().Has(name) || catalog.SaltFunctions().Has(name)) ||
		slices.Contains(known, name) || diag.Nearest(name, slices.Values(known)) != "" {
		return ""
	}
	return name
}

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
		other, err := t.try(ctx, t.Subject, &retrial{guess, sought})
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
