package etcd

import (
	"context"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/secret"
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

// Plan implements states.State.
func (s *Set) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	shown := s.Value
	if strings.Contains(s.Name, "/secrets/") || secret.IsSecretKey(path.Base(s.Name)) {
		shown = secret.Mask
	}
	changes := value.NewDict().With(s.Name, value.Str(shown))
	return states.Plan{
		Preview: states.Report{Comment: "Key would be set, unless it has that value", Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			store, err := s.Open(env.Env, h)
			if err != nil {
				return states.Report{}, err
			}
			current, err := store.Get(ctx, s.Name)
			report := states.Report{Comment: "Key value updated", Changes: changes}
			if current == nil {
				report.Comment = "New key created"
			} else if *current == s.Value {
				report = states.Report{Comment: "Key contains correct value"}
			}
			// A key that expires gets a new term on each run.
			if err == nil && (report.Changes != nil || s.TTL > 0) {
				err = store.Set(ctx, s.Name, s.Value, s.TTL)
			}
			if err != nil {
				return states.Report{}, err
			}
			return report, nil
		},
	}, nil
}
