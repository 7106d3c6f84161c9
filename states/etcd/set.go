package etcd

import (
	"context"
	"errors"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules/etcd"
	"gosalt/states"
)

// Set is etcd.set.
type Set struct {
	Name  string `salt:"name,required" doc:"The key."`
	Value string `salt:"value,required" doc:"The value, which is stored as text."`
	etcd.Connection
	etcd.Expiry
}

func (s *Set) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	store, err := s.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	preview, done := "Key value would be updated", "Key value updated"
	switch current, err := store.Get(ctx, env.View(), s.Name); {
	case err != nil:
		return states.Blocked(s.report("Key would be set, unless it has that value"), err)
	case current == nil:
		preview, done = "New key would be created", "New key created"
	case *current == s.Value:
		return s.planRenewal(ctx, store), nil
	}
	return states.Plan{Preview: s.report(preview), Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := store.Set(ctx, h, s.Name, s.Value, s.TTL); err != nil {
			return states.Report{}, err
		}
		return s.report(done), nil
	}}, nil
}

// planRenewal gives a key that expires a new term on each run, which is no change.
func (s *Set) planRenewal(ctx context.Context, store etcd.Store) states.Plan {
	plan := states.Unchanged("Key contains correct value")
	if s.TTL > 0 {
		plan.Record = func(h host.Host) error {
			if err := store.Set(ctx, h, s.Name, s.Value, s.TTL); !errors.Is(err, host.ErrDeferred) {
				return err
			}
			return nil
		}
	}
	return plan
}

func (s *Set) report(comment string) states.Report {
	shown := s.Value
	if strings.Contains(s.Name, "/secrets/") || secret.IsSecretKey(path.Base(s.Name)) {
		shown = secret.Mask
	}
	return states.Report{Comment: comment, Changes: value.NewDict().With(s.Name, value.Str(shown))}
}
