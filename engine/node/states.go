package node

import (
	"maps"

	"gosalt/internal/diag"
	"gosalt/states"
)

// StateTable holds the state functions by name, and implements engine.Library.
type StateTable map[string]states.Definition

// NewStateTable returns all of gosalt's state functions.
func NewStateTable() StateTable {
	table := StateTable{}
	for _, family := range stateFamilies() {
		for _, definition := range family {
			table[definition.Name] = definition
		}
	}
	return table
}

// State implements engine.Library.
func (t StateTable) State(name string) (states.Definition, error) {
	definition, ok := t[name]
	if !ok {
		return definition, diag.Errorf(diag.Pos{}, "State '%s' was not found", name).Note(diag.DidYouMean(name, maps.Keys(t)))
	}
	return definition, nil
}
