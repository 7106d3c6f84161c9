package host

import "errors"

// ErrNoText marks the failure of an edit that does not find its place in a file.
var ErrNoText = errors.New("the file lacks the text")

// SimulationView tells what a simulation has made of the effects that it did not run. A real host has none.
type SimulationView interface {
	// Unforeseen lists the effects so far whose outcome only a real run can tell. Do not change it.
	Unforeseen() []Effect
	// IsStandIn reports whether a simulated system comes with a file, but not with its real text.
	IsStandIn(Path) bool
	// Recall returns the JSON that Foresee was given for a record, which is nil for one that is gone.
	Recall(Thing) (data []byte, known bool)
	// Recalled names the records of a kind and place that Recall knows.
	Recalled(kind, place string) []string
}

// SimulationWriter lets a state say what a command that was not run would have done.
type SimulationWriter interface {
	// Foresee keeps a record as JSON, or its removal as nil. Package record gives it a type.
	Foresee(record Thing, data []byte)
}

// Effect is a change that a simulation could not work out.
type Effect struct {
	// Packages marks a transaction, whose Words are the names of its packages.
	Packages bool
	// Words are those of a command. An effect without any, such as a formula's Python, can do anything.
	Words []string
}

// MaySupply reports whether the effect could have made a thing. A package brings files, accounts and
// units, but no database role.
func (e Effect) MaySupply(thing Thing) bool { return !e.Packages || !thing.IsRecord() }
