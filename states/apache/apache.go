// Package apache holds the states that enable and disable the modules of Debian's Apache.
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
	return []states.Definition{
		states.Define[ModuleDisabled]("apache_module.disabled", "Disables a module."),
		states.Define[ModuleEnabled]("apache_module.enabled", "Enables a module, and those that it depends on."),
	}
}

type ModuleEnabled struct {
	Name apache.Name `salt:"name,required" doc:"The module, such as rewrite."`
}

func (m ModuleEnabled) Goal() states.Goal {
	return goal.Present[struct{}]{
		Kind: apache.Modules(),
		Name: string(m.Name),
		Want: func(ctx context.Context, env *minion.Env, old *struct{}) (struct{}, error) {
			if old != nil {
				return *old, nil
			}
			return struct{}{}, m.Name.CheckEnabling(ctx, env)
		},
		Put: func(ctx context.Context, h host.Host, _ *struct{}, _ struct{}) error { return m.Name.Enable(ctx, h) },
	}
}

func (m ModuleEnabled) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return m.Goal().Plan(ctx, env)
}

type ModuleDisabled struct {
	Name apache.Name `salt:"name,required" doc:"The module, such as status."`
}

func (m ModuleDisabled) Goal() states.Goal {
	return goal.Absent[struct{}]{Kind: apache.Modules(), Name: string(m.Name), Delete: m.Name.Disable}
}

func (m ModuleDisabled) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if err := m.Name.CheckUnneeded(ctx, env.Env); err != nil {
		return states.Plan{}, err
	}
	return m.Goal().Plan(ctx, env)
}
