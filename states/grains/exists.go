package grains

import (
	"context"
	"fmt"

	"gosalt/states"
)

type Exists struct{ Key }

func (e *Exists) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	if e.place(env).Get() == nil {
		return states.Plan{}, fmt.Errorf("the grain %s does not exist", e.path())
	}
	return states.Unchanged("Grain exists"), nil
}
