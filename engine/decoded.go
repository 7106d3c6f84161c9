package engine

import (
	"slices"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/states"
)

// Decoded is a state as Prepare read it.
type Decoded struct {
	*low.Chunk
	*Globals
	// Definition is the zero value if the function is unknown.
	Definition states.Definition
	// State is nil if the arguments hold slots, or a fault.
	State states.State
	// Fault fails the state on its turn, and ArgumentFault only if it runs.
	Fault, ArgumentFault error
	// Unknown are the arguments that neither the function nor its template takes.
	Unknown []*diag.Error
}

// Decoded returns one of the job's states.
func (j *Job) Decoded(chunk *low.Chunk) Decoded {
	t := j.task(chunk)
	var faults diag.List
	faults.Add(t.fault)
	faults.Add(j.program.Lost(t.Chunk, true))
	return Decoded{
		Chunk: t.Chunk, Globals: &t.Globals, Definition: t.definition, State: t.state,
		Fault: faults.Err(), ArgumentFault: t.argumentFault, Unknown: t.unknown,
	}
}

// Guarded reports whether the state has onlyif, unless or creates.
func (g *Globals) Guarded() bool { return g.Onlyif != nil || g.Unless != nil || g.Creates != nil }

// Conditions returns the commands, functions and constants of onlyif and unless.
func (g *Globals) Conditions() []value.Value {
	return slices.Concat(conditions(g.Onlyif), conditions(g.Unless))
}
