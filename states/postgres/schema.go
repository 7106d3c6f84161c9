package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
	"gosalt/states/kit/step"
)

type Schema struct {
	postgres.SchemaName
	Owner postgres.Name `salt:"owner" doc:"The role that owns a new one. An existing one keeps its owner."`
}

func (s Schema) Goal() states.Goal {
	return goal.Of(s.Server().WishSchema(s.Name, s.Owner))
}

func (s Schema) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	plan, err := s.Goal().Plan(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	old, _ := s.Server().Schemas().Find(ctx, env.Env, string(s.Name)) // the goal has just read the same listing
	if old != nil && old.Owner != "" && s.Owner != "" && old.Owner != s.Owner {
		return step.Warn(plan, "the schema exists, and keeps its owner "+string(old.Owner)), nil
	}
	return plan, nil
}

type SchemaAbsent struct {
	postgres.SchemaName
}

func (s SchemaAbsent) Goal() states.Goal {
	return goal.Without(s.Server().SchemaRemoval(s.Name))
}

func (s SchemaAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return s.Goal().Plan(ctx, env)
}
