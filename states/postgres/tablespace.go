package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Tablespace struct {
	Name postgres.Name `salt:"name,required" doc:"The tablespace."`
	postgres.TablespaceOptions
	postgres.Connection
}

func (t Tablespace) Goal() states.Goal {
	return goal.Of(t.Server().WishTablespace(t.Name, t.TablespaceOptions))
}

func (t Tablespace) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return t.Goal().Plan(ctx, env)
}

type TablespaceAbsent struct {
	Name postgres.Name `salt:"name,required" doc:"The tablespace."`
	postgres.Connection
}

func (t TablespaceAbsent) Goal() states.Goal {
	return goal.Without(t.Server().TablespaceRemoval(t.Name))
}

func (t TablespaceAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return t.Goal().Plan(ctx, env)
}
