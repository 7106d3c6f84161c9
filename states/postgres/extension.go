package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Extension struct {
	Name postgres.Name `salt:"name,required" doc:"The extension."`
	postgres.ExtensionOptions
	postgres.Connection
}

func (e Extension) Goal() states.Goal {
	return goal.Of(e.Server().WishExtension(e.Name, e.ExtensionOptions))
}

func (e Extension) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return e.Goal().Plan(ctx, env)
}

type ExtensionAbsent struct {
	Name postgres.Name `salt:"name,required" doc:"The extension."`
	postgres.DropOptions
	postgres.Connection
}

func (e ExtensionAbsent) Goal() states.Goal {
	return goal.Without(e.Server().ExtensionRemoval(e.Name, e.DropOptions))
}

func (e ExtensionAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return e.Goal().Plan(ctx, env)
}
