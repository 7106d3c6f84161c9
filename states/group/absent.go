package group

import (
	"context"
	"errors"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/group"
	"gosalt/states"
	"gosalt/states/kit/account"
	"gosalt/states/kit/step"
)

type Absent struct {
	Name string `salt:"name,required" doc:"The group."`
	group.Libuser
}

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return account.Resume(env, thing(a.Name), finish, a.plan)
}

func (a Absent) plan(env *states.Env) (states.Plan, error) {
	_, err := a.Group(env.View(), a.Name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, group.ErrForeign) {
		return states.Unchanged("Group not present"), nil
	}
	if err != nil {
		return states.Plan{}, err
	}
	remove := func(ctx context.Context, h host.Host) error { return h.RemoveGroup(ctx, a.Name) }
	plan := step.Plan("Group "+a.Name+" is set for removal", "Removed group "+a.Name, step.Change(a.Name, ""), remove)
	return change{Thing: thing(a.Name), Preview: plan.Preview, Apply: plan.Apply}.Plan(env)
}

func (Absent) Prunes(_ context.Context, _ *minion.Env, left host.Thing, _ []host.Thing) (*value.Dict, error) {
	return states.Naming(host.GroupThing, left), nil
}
