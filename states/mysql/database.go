package mysql

import (
	"context"

	"gosalt/internal/args"
	"gosalt/modules/mysql"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Database struct {
	mysql.DatabaseSpec
	mysql.Server
	_ args.Inert `salt:"host"`
}

func (d Database) Goal() states.Goal {
	return goal.Of(d.WishDatabase(d.DatabaseSpec))
}

func (d Database) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return d.Goal().Plan(ctx, env)
}

type DatabaseAbsent struct {
	Name string `salt:"name,required" doc:"The database."`
	mysql.Server
	_ args.Inert `salt:"host"`
}

func (d DatabaseAbsent) Goal() states.Goal {
	return goal.Without(d.DatabaseRemoval(d.Name))
}

func (d DatabaseAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return d.Goal().Plan(ctx, env)
}
