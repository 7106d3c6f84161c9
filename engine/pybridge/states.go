package pybridge

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/args/catalog"
	"gosalt/internal/host"
	"gosalt/internal/minion/python"
	"gosalt/states"
)

// States finds state functions by name, and implements engine.Library.
type States struct {
	builtin map[string]states.Definition
	custom  *python.Sources
	// goals has one for each kind of record.
	goals func() map[string]states.Goal
}

// NewStates returns gosalt's states, beneath those of the formulas.
func NewStates(builtin []states.Definition, custom *python.Sources) *States {
	library := &States{builtin: make(map[string]states.Definition, len(builtin)), custom: custom}
	for _, definition := range builtin {
		library.builtin[definition.Name] = definition
	}
	library.goals = sync.OnceValue(func() map[string]states.Goal { return goalsOf(builtin) })
	return library
}

func goalsOf(definitions []states.Definition) map[string]states.Goal {
	goals := map[string]states.Goal{}
	for _, definition := range definitions {
		if keeper, ok := definition.New().(states.Keeper); ok {
			thing, _ := keeper.Goal().Thing()
			goals[thing.Kind] = keeper.Goal()
		}
	}
	return goals
}

// GoalOf returns a goal that can look for a record, or nil. Only the state that named another place than
// the usual one knew how to reach it.
func (l *States) GoalOf(record host.Thing) states.Goal {
	if record.Place != "" {
		return nil
	}
	return l.goals()[record.Kind]
}

// A formula's own function wins over gosalt's. It is loaded only on
// its turn, since an earlier state may install what it imports.
func (l *States) State(name string) (states.Definition, error) {
	builtin, isBuiltin := l.builtin[name]
	if !l.custom.Defines(python.States, name) && (isBuiltin || !l.custom.MayDefine(python.States, name)) {
		return l.builtinState(name)
	}
	module, _, _ := strings.Cut(name, ".")
	watches := l.custom.Defines(python.States, module+".mod_watch")
	if isBuiltin && !watches {
		_, watches = builtin.New().(states.Watcher)
	}
	return define(pythonState{name: name, library: l}, watches), nil
}

func define(blank pythonState, watches bool) states.Definition {
	return states.Definition{Name: blank.name, New: func() states.State {
		state := blank
		if watches {
			return &pythonWatcher{state}
		}
		return &state
	}}
}

func (l *States) builtinState(name string) (states.Definition, error) {
	definition, ok := l.builtin[name]
	if !ok {
		return definition, catalog.SaltStates().Explain(name, "State '%s' was not found", l.names())
	}
	return definition, nil
}

func (l *States) names() iter.Seq[string] {
	return slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(l.builtin)), l.custom.Names(python.States)))
}
