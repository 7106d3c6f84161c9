package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Database struct {
	Name postgres.Name `salt:"name,required" doc:"The database."`
	postgres.DatabaseOptions
	postgres.Connection
}

func (d Database) Goal() states.Goal {
	return goal.Of(d.Server().WishDatabase(d.Name, d.DatabaseOptions))
}

func (d Database) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return d.Goal().Plan(ctx, env)
}

type DatabaseAbsent struct {
	Name postgres.Name `salt:"name,required" doc:"The database."`
	postgres.Connection
}

func (d DatabaseAbsent) Goal() states.Goal {
	return goal.Without(d.Server().DatabaseRemoval(d.Name))
}

func (d DatabaseAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return d.Goal().Plan(ctx, env)
}
