package etcd

import (
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules/etcd"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Set struct {
	Name  string `salt:"name,required" doc:"The key."`
	Value string `salt:"value,required" doc:"The value, which is stored as text."`
	etcd.Connection
	etcd.Expiry
}

func (*Set) Records() record.Shape { return etcd.Keys().Shape() }

func (s *Set) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	store, err := s.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	put := func(ctx context.Context, h host.Host) error {
		return store.Set(ctx, env.Env, h, s.Name, s.Value, s.TTL)
	}
	current, err := store.Get(ctx, env.Env, s.Name)
	switch {
	case err != nil:
		return states.Blocked(states.Report{Comment: "Key would be set, unless it has that value", Changes: s.changes()}, err)
	case current == nil:
		return step.Plan("New key would be created", "New key created", s.changes(), put), nil
	case current.Folder:
		return states.Plan{}, fmt.Errorf("%s is a directory, and takes no value", s.Name)
	case current.Value != s.Value:
		return step.Plan("Key value would be updated", "Key value updated", s.changes(), put), nil
	}
	plan := states.Unchanged("Key contains correct value")
	if s.TTL > 0 || current.Expires() {
		// A key that expires gets a new term on each run, or loses it without a ttl. Neither is a change.
		plan.Record = func(h host.Host) error { return put(ctx, h) }
	}
	return plan, nil
}

func (s *Set) changes() *value.Dict {
	if strings.Contains(s.Name, "/secrets/") || secret.IsSecretKey(path.Base(s.Name)) {
		return step.Change(s.Name, secret.Mask)
	}
	return step.Change(s.Name, s.Value)
}
