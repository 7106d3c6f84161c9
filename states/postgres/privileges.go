package postgres

import (
	"context"
	"fmt"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Privileges struct {
	postgres.Grant
	postgres.Connection
}

func (p Privileges) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	adjustment, err := p.Server().Grant(ctx, env.Env, p.Grant)
	return goal.Adjusting(subject(p.Grant), adjustment, err)
}

type PrivilegesAbsent Privileges

func (p PrivilegesAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	adjustment, err := p.Server().Revoke(ctx, env.Env, p.Grant)
	return goal.Adjusting(subject(p.Grant), adjustment, err)
}

func subject(g postgres.Grant) string {
	return fmt.Sprintf("The privileges of %s on the %s %s", g.Role, g.Type, g.Object)
}
