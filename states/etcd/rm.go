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

func (r *Remove) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	store, err := r.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	changes := value.NewDict().With(r.Name, value.Str("Deleted"))
	absent := states.Unchanged("Key does not exist")
	switch found, err := store.Has(ctx, env.View(), r.Name, r.Recurse); {
	case err != nil:
		return states.Blocked(states.Report{Comment: "Key would be removed, if it exists", Changes: changes}, err)
	case !found:
		return absent, nil
	}
	return states.Plan{
		Preview: states.Report{Comment: "Key would be removed", Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			switch removed, err := store.Remove(ctx, h, r.Name, r.Recurse); {
			case removed:
				return states.Report{Comment: "Key removed", Changes: changes}, err
			case err != nil:
				return states.Report{}, err
			}
			return absent.Preview, nil
		},
	}, nil
}
