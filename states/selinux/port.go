package selinux

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/selinux"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type PortRulePresent struct{ selinux.NewPortRule }

func (p PortRulePresent) Goal() states.Goal {
	return goal.Present[selinux.Port]{
		Kind: selinux.Ports(),
		Name: p.Name(),
		Want: func(ctx context.Context, env *minion.Env, old *selinux.Port) (selinux.Port, error) {
			if old != nil && p.Type.Means(ctx, env.View(), old.Type) {
				return *old, nil
			}
			return selinux.Port{Type: string(p.Type)}, nil
		},
		Put: func(ctx context.Context, h host.Host, old *selinux.Port, _ selinux.Port) error {
			return p.Put(ctx, h, old)
		},
	}
}

func (p PortRulePresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return p.Goal().Plan(ctx, env)
}

type PortRuleAbsent struct{ selinux.PortRule }

func (p PortRuleAbsent) Goal() states.Goal {
	return goal.Absent[selinux.Port]{Kind: selinux.Ports(), Name: p.Name(), Delete: p.Delete}
}

func (p PortRuleAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	found, err := p.Find(ctx, env.Env)
	thing := selinux.Ports().Thing(p.Name())
	switch {
	case err != nil:
		return states.Plan{}, err
	case found == nil, found.Stock && p.Type == "":
		return states.Unchanged("The %s is already absent", thing), nil
	case found.Stock:
		return states.Plan{}, fmt.Errorf("the %s is part of the distribution's policy; give it another type", thing)
	}
	return p.Goal().Plan(ctx, env)
}
