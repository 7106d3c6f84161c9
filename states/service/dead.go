package service

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/modules/service"
	"gosalt/states"
)

// Dead is service.dead.
type Dead struct {
	Lifecycle
	NoBlock bool `salt:"no_block" doc:"Do not wait for systemd to finish."`
}

// up counts a service that waits to be restarted after a crash, which Salt leaves to come back.
func up(unit host.Unit) bool { return unit.Active || unit.Changing || unit.Unsure }

func (d Dead) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := env.View().Unit(ctx, d.Unit())
	switch {
	case err != nil:
		return unlessOffline(err)
	case up(unit):
		preview := states.Report{Comment: fmt.Sprintf("Service %s is set to be killed", d.Name)}
		return d.plan(unit, preview, func(ctx context.Context, h host.Host) (states.Report, error) {
			return d.reach(ctx, h, false, d.NoBlock)
		}), nil
	case !unit.Exists:
		return states.Unchanged("%v", d.unavailable()), nil
	case bootDiffers(unit, d.Enable):
		return d.planBoot(unit, *d.Enable, service.Starting{}), nil
	}
	return states.Unchanged("The service %s is already dead", d.Name), nil
}

func (d Dead) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := env.View().Unit(ctx, d.Unit())
	if err != nil {
		return unlessOffline(err)
	}
	if !up(unit) {
		return states.Unchanged("Service is already stopped"), nil
	}
	return d.planReaction(unit, host.Stop, "stopped", d.NoBlock), nil
}
