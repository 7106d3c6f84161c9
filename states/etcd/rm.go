package etcd

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/etcd"
	"gosalt/states"
)

// Remove is etcd.rm.
type Remove struct {
	Name    string `salt:"name,required" doc:"The key."`
	Recurse bool   `salt:"recurse" doc:"Also delete the keys below it."`
	etcd.Connection
}

// Plan implements states.State.
func (r *Remove) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	changes := value.NewDict().With(r.Name, value.Str("Deleted"))
	return states.Plan{
		Preview: states.Report{Comment: "Key would be removed, if it exists", Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			store, err := r.Open(env.Env, h)
			if err != nil {
				return states.Report{}, err
			}
			switch removed, err := store.Remove(ctx, r.Name, r.Recurse); {
			case removed:
				return states.Report{Comment: "Key removed", Changes: changes}, err
			case err != nil:
				return states.Report{}, err
			}
			return states.Report{Comment: "Key does not exist"}, nil
		},
	}, nil
}
