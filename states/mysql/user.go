package mysql

import (
	"context"

	"gosalt/modules/mysql"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type account struct {
	User string `salt:"name,required" doc:"The user. An empty name is the anonymous user."`
	Host string `salt:"host" default:"localhost" doc:"The hosts that it comes from, such as 10.0.%."`
}

type User struct {
	account
	mysql.Credentials
	mysql.Server
}

func (u User) Goal() states.Goal {
	return goal.Of(u.WishAccount(mysql.AccountName(u.account), u.Credentials))
}

func (u User) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	u.Server = u.Knowing(ctx, env.Env, u.User, u.Password)
	return u.Goal().Plan(ctx, env)
}

type UserAbsent struct {
	account
	mysql.Server
}

func (u UserAbsent) Goal() states.Goal {
	return goal.Without(u.AccountRemoval(mysql.AccountName(u.account)))
}

func (u UserAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return u.Goal().Plan(ctx, env)
}
