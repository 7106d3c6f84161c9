package diag

import (
	"errors"
	"fmt"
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

// Unwrap returns the cause.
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
	return e.Pos.Source.Line(e.Pos.Line)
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
