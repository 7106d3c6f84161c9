package selinux

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/selinux"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Mode struct {
	Name selinux.Mode `salt:"name,required" doc:"enforcing, permissive or disabled. To disable SELinux or enable it again takes a reboot."`
}

func (m Mode) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	running := selinux.Running(env.View())
	configured, err := selinux.Configured(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if configured == "" && running == selinux.Disabled {
		configured = running
	}
	var warnings []string
	if until := m.Name.Until(running); until != m.Name {
		warnings = append(warnings, fmt.Sprintf("SELinux is %s until the next boot", until))
	}
	if configured == m.Name && running == m.Name.Until(running) {
		return step.Warn(states.Unchanged("SELinux is already in %s mode", m.Name), warnings...), nil
	}
	if err := m.Name.Check(env.View()); err != nil {
		return states.Plan{}, err
	}
	if configured != m.Name {
		running = configured
	}
	changes := modules.OldAndNew(value.Str(running), value.Str(m.Name))
	pending := fmt.Sprintf("SELinux mode is set to be changed to %s", m.Name)
	set := func(ctx context.Context, h host.Host) error { return m.Name.Set(ctx, env.Env, h) }
	done := fmt.Sprintf("SELinux has been set to %s mode", m.Name)
	return step.Warn(step.Plan(pending, done, changes, set), warnings...), nil
}
