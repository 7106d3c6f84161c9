package grains

import (
	"context"

	"gosalt/internal/value"
	"gosalt/states"
)

type Absent struct {
	Key
	Destructive bool `salt:"destructive" doc:"Remove the key too."`
	Force       bool `salt:"force" doc:"Do so even if it holds a list or mapping."`
}

func (a *Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	place := a.place(env)
	name := a.path()
	switch existing := place.Get(); {
	case existing == nil:
		return states.Unchanged("Grain %s does not exist", name), nil
	case a.Destructive:
		change, err := place.Set(nil, a.Force)
		return storing(env, change, err, report("Grain "+name+" is set to be deleted", "deleted", value.Str(name)),
			report("Grain "+name+" was deleted", "deleted", value.Str(name)))
	case value.IsNone(existing):
		return states.Unchanged("Grain is already set"), nil
	}
	change, err := place.Set(value.None, a.Force)
	changes := value.NewDict().With("grain", value.Str(name)).With("value", value.None)
	return storing(env, change, err, states.Report{Comment: "Value for grain " + name + " is set to be deleted (None)", Changes: changes},
		states.Report{Comment: "Value for grain " + name + " was set to None", Changes: changes})
}
