package states

import (
	"context"
	"errors"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Twinned is a state that removes one kind of record. Its plan tells whether one is still there, so the state
// that makes such records needs no more than Owns.
type Twinned interface {
	// Twin works on the zero value.
	Twin() Twin
}

// Twin says how a record becomes the arguments of a Twinned state.
type Twin struct {
	Kind string
	// Place is the argument that takes a record's place, less Prefix. Without it, only the usual place is served.
	Place, Prefix string
	// Prunable is for a kind that holds no data, and whose removal undo can take back.
	Prunable bool
}

// Thing identifies a record. The place may be empty.
func (t Twin) Thing(name, place string) host.Thing {
	if place != "" {
		place = t.Prefix + place
	}
	return host.Thing{Kind: t.Kind, Name: name, Place: place}
}

// arguments returns nil for a thing that the state does not serve.
func (t Twin) arguments(thing host.Thing) *value.Dict {
	arguments := Naming(t.Kind, thing)
	switch {
	case arguments == nil || thing.Place == "":
		return arguments
	case t.Place == "":
		return nil
	}
	return arguments.With(t.Place, value.Str(strings.TrimPrefix(thing.Place, t.Prefix)))
}

func (t Twin) Prunes(_ context.Context, _ *minion.Env, thing host.Thing, _ []host.Thing) (*value.Dict, error) {
	return t.arguments(thing), nil
}

// PrunerOf returns nil for a state that prunes nothing. A Twinned one needs no Prunes, nor does the absence of a Prunable record.
func PrunerOf(state State) Pruner {
	switch own := state.(type) {
	case Pruner:
		return own
	case Twinned:
		if own.Twin().Prunable {
			return own.Twin()
		}
	case Keeper:
		if thing, present := own.Goal().Thing(); !present && own.Goal().Records().Prunable {
			return Twin{Kind: thing.Kind}
		}
	}
	return nil
}

// Seek looks for a record with the first of the states that can.
func Seek(ctx context.Context, env *minion.Env, definitions []Definition, record host.Thing) (bool, error) {
	for _, definition := range definitions {
		state := definition.New()
		if seeker, ok := state.(Seeker); ok && seeker.Records().Kind == record.Kind {
			return seeker.Seek(ctx, env, record)
		}
		twinned, ok := state.(Twinned)
		if !ok || twinned.Twin().arguments(record) == nil {
			continue
		}
		arguments := twinned.Twin().arguments(record)
		if err := args.Bind(state, value.Args{Keywords: arguments}); err != nil {
			return false, err
		}
		plan, err := state.Plan(ctx, &Env{Env: env, Declaration: Declaration{Name: record.Name, Arguments: arguments}})
		return plan.Apply != nil, err
	}
	return false, errors.ErrUnsupported
}
