package grains

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/states"
)

type Present struct {
	Key
	Value value.Value `salt:"value,required" doc:"Its value."`
	Force bool        `salt:"force" doc:"Replace a list or mapping, or put one in the place of a plain value."`
}

func (p *Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	place := p.place(env)
	name := p.path()
	preview := report("Grain "+name+" is set to be added", "new", value.Str(name))
	if existing := place.Get(); existing != nil {
		if value.Equal(existing, p.Value) {
			return states.Unchanged("Grain is already set"), nil
		}
		preview = report("Grain "+name+" is set to be changed", "changed", value.NewDict().With(name, p.Value))
	}
	change, err := place.Set(p.Value, p.Force)
	done := states.Report{Comment: fmt.Sprintf("Set grain %s to %s", name, value.Text(p.Value)), Changes: change.Dict()}
	return storing(env, change, err, preview, done)
}
