package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Initdb struct{ postgres.Datadir }

func (i Initdb) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	adjustment, err := i.Init(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	subject := "The data directory " + string(i.Name)
	if adjustment == nil {
		return states.Unchanged("%s is already present", subject), nil
	}
	pending := subject + " would be initialized"
	return step.Plan(pending, subject+" was initialized", adjustment.Changes, adjustment.Make), nil
}
