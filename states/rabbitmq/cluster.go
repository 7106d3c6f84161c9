package rabbitmq

import (
	"context"

	"gosalt/modules/rabbitmq"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Joined struct {
	Name string `salt:"name" doc:"Only names the state."`
	rabbitmq.Peer
	rabbitmq.Node
}

func (j Joined) Goal() states.Goal {
	return goal.Of(j.WishMember(j.Peer))
}

func (j Joined) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return j.Goal().Plan(ctx, env)
}
