// Package apache holds the states that enable and disable Apache's modules, sites and pieces of configuration.
package apache

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/apache"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

func States() []states.Definition {
	var all []states.Definition
	for _, part := range []apache.Part{apache.Conf, apache.Module, apache.Site} {
		prefix := "apache_" + part.Noun()
		old := "The old name of " + prefix
		enabled := func() states.State { return &Enabled{part: part} }
		disabled := func() states.State { return &Disabled{part: part} }
		all = append(all,
			states.Definition{Name: prefix + ".disable", Doc: old + ".disabled.", New: disabled},
			states.Definition{Name: prefix + ".disabled", Doc: "Disables a " + part.Noun() + ".", New: disabled},
			states.Definition{Name: prefix + ".enable", Doc: old + ".enabled.", New: enabled},
			states.Definition{Name: prefix + ".enabled", Doc: "Enables a " + part.Noun() + ".", New: enabled},
		)
	}
	return all
}

type Enabled struct {
	Name apache.Name `salt:"name,required" doc:"Its file's name, with or without the ending. A module brings those that it depends on."`

	part apache.Part
}

func (e Enabled) Goal() states.Goal {
	return goal.Present[struct{}]{
		Kind: e.part.Enabled(),
		Name: string(e.Name),
		Want: func(ctx context.Context, env *minion.Env, old *struct{}) (struct{}, error) {
			if old != nil {
				return *old, nil
			}
			return struct{}{}, e.part.CheckEnabling(ctx, env, e.Name)
		},
		Put: func(ctx context.Context, h host.Host, _ *struct{}, _ struct{}) error {
			return e.part.Enable(ctx, h, e.Name)
		},
	}
}

func (e Enabled) Plan(ctx context.Context, env *states.Env) (plan states.Plan, err error) {
	if e.Name, err = e.part.Actual(ctx, env.Env, e.Name); err != nil {
		return plan, err
	}
	return e.Goal().Plan(ctx, env)
}

type Disabled struct {
	Name apache.Name `salt:"name,required" doc:"Its file's name, with or without the ending."`

	part apache.Part
}

func (d Disabled) Goal() states.Goal {
	return goal.Absent[struct{}]{
		Kind:   d.part.Enabled(),
		Name:   string(d.Name),
		Delete: func(ctx context.Context, h host.Host) error { return d.part.Disable(ctx, h, d.Name) },
	}
}

func (d Disabled) Plan(ctx context.Context, env *states.Env) (plan states.Plan, err error) {
	if d.Name, err = d.part.Actual(ctx, env.Env, d.Name); err != nil {
		return plan, err
	}
	if err := d.part.CheckDisabling(ctx, env.Env, d.Name); err != nil {
		return plan, err
	}
	return d.Goal().Plan(ctx, env)
}
