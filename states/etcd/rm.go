package etcd

import (
	"context"

	"gosalt/internal/diag/phrase"
	"gosalt/modules/etcd"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Remove struct {
	Name    string `salt:"name,required" doc:"The key."`
	Recurse bool   `salt:"recurse" doc:"Also delete the keys below it."`
	etcd.Connection
}

func (r *Remove) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	store, err := r.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	changes := step.Change(r.Name, "Deleted")
	removal, err := store.PlanRemoval(ctx, env.Env, r.Name, r.Recurse)
	if err != nil {
		return states.Blocked(states.Report{Comment: "Key would be removed, if it exists", Changes: changes}, err)
	}
	if len(removal.Keys) == 0 {
		return states.Unchanged("Key does not exist"), nil
	}
	pending := "Key would be removed"
	if r.Recurse {
		pending += ", which takes " + phrase.Some(removal.Keys, 10)
	}
	return step.Plan(pending, "Key removed", changes, removal.Run), nil
}
