package diag

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
)

// maxExcerpt keeps a generated line of many kilobytes from filling the terminal.
const maxExcerpt = 200

// Error is one fault: its place, its cause, and notes such as the likely fix.
type Error struct {
	Pos   Pos
	Cause error
	Notes []string
	// Subject is the name that the fault is about, such as an argument, an SLS or a function. What a fault
	// is, errors.Is tells of its Cause; neither is ever read from a message.
	Subject string
	// Nearest is the known name that the author most likely meant.
	Nearest string
	// Excerpt, if set, is shown in place of the source line.
	Excerpt string
}

// Errorf returns a fault at pos. The format takes %w.
func Errorf(pos Pos, format string, operands ...any) *Error {
	return &Error{Pos: pos, Cause: fmt.Errorf(format, operands...)}
}

// At places err at pos, unless it has a place already: the innermost one is the most exact.
func At(pos Pos, err error) error {
	return Each(err, func(fault *Error) { fault.Pos = fault.Pos.Or(pos) })
}

// Each returns err with edit applied to a copy of each of its faults. Errors are cached and shared
// between nodes, so they are never changed in place.
func Each(err error, edit func(*Error)) error {
	var edited List
	for _, fault := range Split(err) {
		clone := *fault
		clone.Notes = slices.Clip(clone.Notes)
		edit(&clone)
		edited.Add(&clone)
	}
	return edited.Err()
}

// Note returns a copy with one more line of explanation. An empty note is left out.
func (e *Error) Note(note string) *Error {
	if note == "" {
		return e
	}
	noted := *e
	noted.Notes = append(slices.Clip(e.Notes), note)
	return &noted
}

// OfKind returns a copy that errors.Is matches with kind. Its message stays as it is.
func (e *Error) OfKind(kind error) *Error {
	marked := *e
	marked.Cause = kindOf{error: e.Cause, kind: kind}
	return &marked
}

type kindOf struct {
	error
	kind error
}

func (k kindOf) Unwrap() []error { return []error{k.error, k.kind} }

// About returns a copy with a Subject.
func (e *Error) About(subject string) *Error {
	about := *e
	about.Subject = subject
	return &about
}

// Suggest returns a copy that is about word, and names the nearest candidate if any is close.
func (e *Error) Suggest(word string, candidates iter.Seq[string]) *Error {
	suggested := e.About(word)
	suggested.Nearest = Nearest(word, candidates)
	if suggested.Nearest == "" {
		return suggested
	}
	return suggested.Note("did you mean " + suggested.Nearest + "?")
}

// SubjectOf returns the subject of a fault or of the innermost that it wraps, or "".
func SubjectOf(err error) (subject string) {
	for fault, ok := errors.AsType[*Error](err); ok; fault, ok = errors.AsType[*Error](fault.Cause) {
		subject = cmp.Or(fault.Subject, subject)
	}
	return subject
}

func (e *Error) Unwrap() error { return e.Cause }

// Summary returns "file:line: cause".
func (e *Error) Summary() string {
	if !e.Pos.Known() {
		return e.Cause.Error()
	}
	return e.Pos.String() + ": " + e.Cause.Error()
}

// SourceLine returns the line to show with the fault, or "".
func (e *Error) SourceLine() string {
	if e.Excerpt != "" || !e.Pos.Known() {
		return e.Excerpt
	}
	return e.Pos.Source.Line(int(e.Pos.Line))
}

// Error returns the summary, then the source line and the notes, indented.
func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString(e.Summary())
	if line := e.SourceLine(); strings.TrimSpace(line) != "" {
		fmt.Fprintf(&text, "\n    %d | %.*s", e.Pos.Line, maxExcerpt, line)
	}
	for _, note := range e.Notes {
		text.WriteString("\n    " + note)
	}
	return text.String()
}

// List collects faults so that one pass reports them all. The zero List is empty.
type List struct {
	all *multierror.Error
}

// Add records err, or each member of a collected error. It ignores nil.
func (l *List) Add(err error) {
	if err != nil {
		l.all = multierror.Append(l.all, err)
	}
}

// Addf records a new fault at pos.
func (l *List) Addf(pos Pos, format string, operands ...any) {
	l.Add(Errorf(pos, format, operands...))
}

// Err returns nil, the only fault, or all of them as one error.
func (l *List) Err() error {
	switch faults := l.all.WrappedErrors(); len(faults) {
	case 0:
		return nil
	case 1:
		return faults[0]
	default:
		return &multierror.Error{Errors: slices.Clip(faults), ErrorFormat: oneAfterAnother}
	}
}

func oneAfterAnother(faults []error) string { return errors.Join(faults...).Error() }

// Split returns the single faults of err. One that is not an *Error is wrapped, without a place.
func Split(err error) []*Error {
	switch err := err.(type) { //nolint:errorlint // looking through a wrapper would drop its text
	case nil:
		return nil
	case *Error:
		return []*Error{err}
	case *multierror.Error:
		var faults []*Error
		for _, member := range err.Errors {
			faults = append(faults, Split(member)...)
		}
		return faults
	default:
		return []*Error{{Cause: err}}
	}
}

// Distinct returns err without repeats, such as those of one faulty line in a loop.
func Distinct(err error) error {
	var faults List
	seen := map[string]bool{}
	for _, fault := range Split(err) {
		if summary := fault.Summary(); !seen[summary] {
			seen[summary] = true
			faults.Add(fault)
		}
	}
	return faults.Err()
}

// Blame starts an error's message with the name of what failed, unless it has been blamed on that already.
func Blame(culprit string, err error) error {
	if earlier, ok := errors.AsType[blamed](err); ok && earlier.culprit == culprit {
		return err
	}
	return blamed{culprit, err}
}

type blamed struct {
	culprit string
	cause   error
}

func (b blamed) Error() string { return b.culprit + ": " + b.cause.Error() }
func (b blamed) Unwrap() error { return b.cause }
