package module

import (
	"context"

	"gosalt/states"
)

// Wait is module.wait.
type Wait struct{ Run }

func (*Wait) Plan(context.Context, *states.Env) (states.Plan, error) { return states.Plan{}, nil }
