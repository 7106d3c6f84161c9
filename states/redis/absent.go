package redis

import (
	"context"

	"gosalt/modules/redis"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Absent struct {
	Name string   `salt:"name,required" doc:"The key."`
	Keys []string `salt:"keys" doc:"Several keys, in place of the name."`
	redis.Server
}

func (a Absent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	client, err := a.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	keys := a.Keys
	if len(keys) == 0 {
		keys = []string{a.Name}
	}
	deletion, err := client.Deletion(ctx, env.Env, keys)
	if err != nil {
		return states.Plan{}, err
	}
	if deletion == nil {
		return states.Unchanged("The keys are already absent"), nil
	}
	return step.Plan("The keys would be deleted", "The keys were deleted", deletion.Changes, deletion.Make), nil
}
