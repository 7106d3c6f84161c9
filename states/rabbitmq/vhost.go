package rabbitmq

import (
	"context"

	"gosalt/modules/rabbitmq"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Vhost struct {
	Name string `salt:"name,required" doc:"The vhost."`
	rabbitmq.Node
}

func (v Vhost) Goal() states.Goal {
	return goal.Of(v.WishVhost(v.Name))
}

func (v Vhost) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return v.Goal().Plan(ctx, env)
}

type VhostAbsent struct {
	Name string `salt:"name,required" doc:"The vhost."`
	rabbitmq.Node
}

func (v VhostAbsent) Goal() states.Goal {
	return goal.Without(v.VhostRemoval(v.Name))
}

func (v VhostAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return v.Goal().Plan(ctx, env)
}
