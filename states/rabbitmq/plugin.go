package rabbitmq

import (
	"context"

	"gosalt/modules/rabbitmq"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type PluginEnabled struct {
	Name string `salt:"name,required" doc:"The plugin."`
	rabbitmq.Node
}

func (p PluginEnabled) Goal() states.Goal {
	return goal.Of(p.WishPlugin(p.Name))
}

func (p PluginEnabled) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return p.Goal().Plan(ctx, env)
}

type PluginDisabled struct {
	Name string `salt:"name,required" doc:"The plugin."`
	rabbitmq.Node
}

func (p PluginDisabled) Goal() states.Goal {
	return goal.Without(p.PluginRemoval(p.Name))
}

func (p PluginDisabled) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return p.Goal().Plan(ctx, env)
}
