package redis

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gosalt/internal/host"
	"gosalt/modules/kit/record"
	"gosalt/modules/redis"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type String struct {
	Name  string `salt:"name,required" doc:"The key."`
	Value string `salt:"value,required" doc:"The value, which is stored as text."`
	redis.Expiry
	redis.Server
}

func (s String) Validate() error {
	if s.Expire < 0 || s.ExpireAt < 0 {
		return errors.New("expire and expireat cannot be negative")
	}
	return nil
}

func (String) Records() record.Shape { return redis.Client{}.Keys().Shape() }

// Plan shows neither the old value nor the new one, which may be secret.
func (s String) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	client, err := s.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	old, err := client.Keys().Find(ctx, env.Env, s.Name)
	if err != nil {
		return states.Plan{}, err
	}
	put := func(ctx context.Context, h host.Host) error {
		return client.Set(ctx, env.Env, h, s.Name, s.Value, s.Expiry)
	}
	switch {
	case old != nil && old.Type != "":
		return states.Plan{}, fmt.Errorf("the key %s holds a %s, not a string", s.Name, old.Type)
	case old == nil && s.ExpireAt != 0 && s.ExpireAt <= time.Now().Unix():
		// The server would delete it at once, so each run would set it again.
		return states.Unchanged("The key has expired, as expireat says"), nil
	case old == nil || old.Value != s.Value:
		return step.Plan("The key would be set", "The key was set", step.Change(s.Name, "Value updated"), put), nil
	case s.ExpireAt != 0 && s.ExpireAt != old.ExpireAt, s.Expire != 0 && old.ExpireAt == 0:
		changes := step.Change(s.Name, "Expiry updated")
		return step.Plan("The key's expiry would be set", "The key's expiry was set", changes, put), nil
	}
	plan := states.Unchanged("The key has that value already")
	if s.Expire != 0 && s.ExpireAt == 0 {
		plan.Record = func(h host.Host) error { return put(ctx, h) }
	}
	return plan, nil
}
