package module

import (
	"context"

	"gosalt/states"
)

type Wait struct{ Run }

func (*Wait) Plan(context.Context, *states.Env) (states.Plan, error) { return states.Plan{}, nil }
