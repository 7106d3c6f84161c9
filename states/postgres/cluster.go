package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Cluster struct {
	postgres.ClusterSpec
}

func (c Cluster) Goal() states.Goal {
	return goal.Of(c.Wish())
}

func (c Cluster) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return c.Goal().Plan(ctx, env)
}

type ClusterAbsent struct {
	postgres.ClusterName
}

func (c ClusterAbsent) Goal() states.Goal {
	return goal.Without(c.Removal(true))
}

func (c ClusterAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return c.Goal().Plan(ctx, env)
}
