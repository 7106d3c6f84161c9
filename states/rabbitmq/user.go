package rabbitmq

import (
	"context"

	"gosalt/modules/rabbitmq"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type User struct {
	rabbitmq.UserSpec
	rabbitmq.Node
}

func (u User) Goal() states.Goal {
	return goal.Of(u.WishUser(u.UserSpec))
}

func (u User) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return u.Goal().Plan(ctx, env)
}

type UserAbsent struct {
	Name string `salt:"name,required" doc:"The user."`
	rabbitmq.Node
}

func (u UserAbsent) Goal() states.Goal {
	return goal.Without(u.UserRemoval(u.Name))
}

func (u UserAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return u.Goal().Plan(ctx, env)
}
