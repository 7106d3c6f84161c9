package node

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/catalog"
	"gosalt/internal/python"
	"gosalt/states"
)

// StateLibrary finds state functions by name, and implements engine.Library.
type StateLibrary struct {
	builtin map[string]states.Definition
	custom  *python.Sources
}

func newStateLibrary(custom *python.Sources) *StateLibrary {
	library := &StateLibrary{builtin: map[string]states.Definition{}, custom: custom}
	for _, family := range stateFamilies() {
		for _, definition := range family {
			library.builtin[definition.Name] = definition
		}
	}
	return library
}

// State implements engine.Library. A formula's own function wins over gosalt's. It is loaded only on
// its turn, since an earlier state may install what it imports.
func (l *StateLibrary) State(name string) (states.Definition, error) {
	builtin, isBuiltin := l.builtin[name]
	if !l.custom.Defines(python.States, name) && (isBuiltin || !l.custom.MayDefine(python.States, name)) {
		return l.builtinState(name)
	}
	module, _, _ := strings.Cut(name, ".")
	watches := l.custom.Defines(python.States, module+".mod_watch")
	if isBuiltin && !watches {
		_, watches = builtin.New().(states.Watcher)
	}
	return states.Definition{Name: name, New: func() states.State {
		if watches {
			return &pythonWatcher{pythonState{name: name, library: l}}
		}
		return &pythonState{name: name, library: l}
	}}, nil
}

func (l *StateLibrary) builtinState(name string) (states.Definition, error) {
	definition, ok := l.builtin[name]
	if !ok {
		return definition, catalog.SaltStates().Explain(name, "State '%s' was not found", l.names())
	}
	return definition, nil
}

func (l *StateLibrary) names() iter.Seq[string] {
	return slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(l.builtin)), l.custom.Names(python.States)))
}
