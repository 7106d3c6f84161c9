// Package states declares state functions, such as file.managed. Each family is a package below this
// one, with one file per function.
//
// A state is written once. Its Plan reads the machine and returns the function that changes it. A real
// run calls that function on the machine, and a preview calls it on an overlay, so no state asks which.
package states

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/value"
)

// State is a state function: a struct of its arguments, tagged as package args describes.
// The engine takes out requisites and guards first, apart from those that the struct declares.
type State interface {
	// Plan changes nothing. An error fails the state.
	Plan(context.Context, *Env) (Plan, error)
}

// Plan is what a state would do.
type Plan struct {
	// Preview is the report of a preview, or of any run if there is nothing to do.
	Preview Report
	// Apply makes the change; nil means that nothing needs one. With an error, its report holds what
	// had changed by then. It uses only its own host, which a preview replaces.
	Apply func(context.Context, host.Host) (Report, error)
	// Record, if set, first does upkeep that is no change of the node, such as writing to the journal what
	// planning found out.
	Record func(host.Host) error
	// Undoable says that Record replaces a file of the node's own, which gosalt undo must be able to bring back.
	Undoable bool
}

// Report is a state's account of itself, in Salt's terms.
type Report struct {
	Comment string
	// Changes is nil or empty if nothing changed.
	Changes *value.Dict
	// StillReact keeps a change from standing in for the reaction to a watch: enabling a service does
	// not restart it.
	StillReact bool
	// Cosmetic marks a change that triggers no other state, as Salt's skip_req does.
	Cosmetic bool
	// Terse keeps the error out of Salt's comment, where Salt gives the cause only in Changes.
	Terse bool
	// Delegate names the state function whose report this is, if the state has handed its work to one.
	Delegate string
	Warnings []string
}

// Summary returns Salt's comment: the report's own, followed by why the state failed.
func (r Report) Summary(failure error) string {
	if failure == nil || r.Terse {
		return r.Comment
	}
	return strings.TrimSpace(r.Comment + "\n" + failure.Error())
}

// Unchanged returns the plan of a state that has nothing to do.
func Unchanged(format string, operands ...any) Plan {
	return Plan{Preview: Report{Comment: fmt.Sprintf(format, operands...)}}
}

// Awaited reports whether a preview may forgive err, since an earlier state may remove its cause.
func Awaited(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, host.ErrDeferred)
}

// Blocked returns the plan of a change that an obstacle prevents. One that is awaited fails the state only
// when it is applied, so that a preview still shows what the change is.
func Blocked(preview Report, obstacle error) (Plan, error) {
	if !Awaited(obstacle) {
		return Plan{}, obstacle
	}
	return Plan{Preview: preview, Apply: func(context.Context, host.Host) (Report, error) { return Report{}, obstacle }}, nil
}

// Env is the node, and the state's own place in the run.
type Env struct {
	*minion.Env
	Journal *journal.Journal
	Declaration
	Neighbours
	// Siblings are the later states of the same `names` list that are sure to run right after this one,
	// so that one transaction can serve them all.
	Siblings []State
	// Triggers are the watched states that changed, during React.
	Triggers []Declaration
}

// Neighbours are the other states of a run.
type Neighbours interface {
	// Requisites are the states that this one requires or watches.
	Requisites() []Requisite
	// Dependants are those that require or watch it.
	Dependants() []*Declaration
	// Following yields those that come right after it in a real run, while they are sure to run and nothing reacts to them.
	Following() iter.Seq[State]
	// Later yields all further states of a real run that only a failure can hold back.
	Later() iter.Seq[State]
}

// Requisite is a state that another requires or watches.
type Requisite struct {
	*Declaration
	// State is nil if the arguments hold slots or a fault.
	State State
}

// Declaration identifies a state of the run.
type Declaration struct {
	ID, Name, SLS    string
	Module, Function string
	Pos              diag.Pos
	// Arguments holds all of them as written, with their positions.
	Arguments *value.Dict
}

// Definition names and documents a State.
type Definition = args.Definition[State]

// About says that the name of each state is a thing of this kind.
func About(kind string, definitions []Definition) []Definition {
	for i := range definitions {
		definitions[i].Subject = kind
	}
	return definitions
}

// Define declares the state function whose arguments are T. Define one T twice for an alias.
func Define[T any, P interface {
	*T
	State
}](name, doc string) Definition {
	return Definition{Name: name, Doc: doc, New: func() State { return P(new(T)) }}
}
