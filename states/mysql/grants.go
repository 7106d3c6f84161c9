package mysql

import (
	"context"
	"fmt"

	"gosalt/modules/mysql"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type grants struct {
	Name string `salt:"name" doc:"Only names the state."`
	mysql.Grant
	mysql.Server
}

func (g grants) subject() string { return fmt.Sprintf("The privileges of %s on %s", g.Account(), g.On) }

type Grants struct {
	grants
	mysql.GrantOptions
}

func (g Grants) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	adjustment, err := g.Server.Grant(ctx, env.Env, g.Grant, g.GrantOptions)
	return goal.Adjusting(g.subject(), adjustment, err)
}

type GrantsAbsent struct{ grants }

func (g GrantsAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	adjustment, err := g.Revoke(ctx, env.Env, g.Grant)
	return goal.Adjusting(g.subject(), adjustment, err)
}
