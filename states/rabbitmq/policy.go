package rabbitmq

import (
	"context"

	"gosalt/modules/rabbitmq"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Policy struct {
	rabbitmq.PolicySpec
	rabbitmq.Node
}

func (p Policy) Goal() states.Goal {
	return goal.Of(p.WishPolicy(p.PolicySpec))
}

func (p Policy) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return p.Goal().Plan(ctx, env)
}

type PolicyAbsent struct {
	Name  string `salt:"name,required" doc:"The policy."`
	Vhost string `salt:"vhost" default:"/" doc:"The vhost."`
	rabbitmq.Node
}

func (p PolicyAbsent) Goal() states.Goal {
	return goal.Without(p.PolicyRemoval(p.Vhost, p.Name))
}

func (p PolicyAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return p.Goal().Plan(ctx, env)
}
