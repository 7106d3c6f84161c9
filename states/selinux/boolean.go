package selinux

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/record"
	"gosalt/modules/selinux"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Boolean struct {
	Name     string         `salt:"name,required" doc:"The boolean, unless booleans is given."`
	Value    *bool          `salt:"value" doc:"on or off."`
	Booleans selinux.Values `salt:"booleans" doc:"Several booleans to set at once: names, which take value, or names with their own."`
	Persist  bool           `salt:"persist" doc:"Keep the value after the next boot."`
}

// Validate also gives each of Booleans its value.
func (b *Boolean) Validate() error {
	if len(b.Booleans) == 0 {
		if err := b.Booleans.DecodeArg(value.Str(b.Name)); err != nil {
			return err
		}
	}
	for name, own := range b.Booleans {
		if own == nil && b.Value == nil {
			return errors.New("the boolean " + name + " is given no value")
		}
		if own == nil {
			b.Booleans[name] = b.Value
		}
	}
	return nil
}

func (Boolean) Records() record.Shape { return selinux.Booleans().Shape() }

func (b Boolean) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	change, err := b.Booleans.Prepare(ctx, env.Env, b.Persist)
	if err != nil {
		return states.Plan{}, err
	}
	if len(change.New) == 0 {
		return states.Unchanged("Boolean is in the correct state"), nil
	}
	words := func(boolean *selinux.Boolean) value.Value {
		if b.Persist {
			return value.Strings([]string{selinux.OnOff(boolean.State), selinux.OnOff(boolean.Default)})
		}
		return value.Str(selinux.OnOff(boolean.State))
	}
	names := slices.Sorted(maps.Keys(change.New))
	changes := value.NewDict()
	for _, name := range names {
		changes.With(name, modules.OldAndNew(words(change.Old[name]), words(change.New[name])))
	}
	listed := strings.Join(names, ", ")
	return step.Plan("The following booleans would be changed: "+listed, "The following booleans were changed: "+listed,
		changes, change.Make), nil
}
