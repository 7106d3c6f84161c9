package module

import (
	"context"

	"gosalt/states"
)

// Wait is module.wait.
type Wait struct{ Run }

// Plan implements states.State.
func (*Wait) Plan(context.Context, *states.Env) (states.Plan, error) { return states.Plan{}, nil }
