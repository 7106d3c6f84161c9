package service

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/states"
)

type Dead struct{ Lifecycle }

// up counts a service that waits to be restarted after a crash, which Salt leaves to come back.
func up(unit host.Unit) bool { return unit.Active || unit.Changing || unit.Unsure }

func (d Dead) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := env.View().Unit(ctx, d.Unit())
	switch {
	case err != nil:
		return unlessOffline(err)
	case up(unit):
		return d.planStop(ctx, env.View(), unit)
	case !unit.Exists:
		return states.Unchanged("%v", d.unavailable()), nil
	}
	settled := states.Unchanged("The service %s is already dead", d.Name)
	return d.planBoot(ctx, env.View(), unit, d.Enable, d.Starting, settled)
}

func (d Dead) planStop(ctx context.Context, view host.View, unit host.Unit) (states.Plan, error) {
	// Salt reports true for a service that was also enabled or disabled.
	alsoBoot, err := d.bootDiffers(ctx, view)
	if err != nil {
		return states.Plan{}, err
	}
	preview := states.Report{Comment: fmt.Sprintf("Service %s is set to be killed", d.Name), Changes: d.changed(alsoBoot)}
	return d.plan(unit, preview, func(ctx context.Context, h host.Host) (states.Report, error) {
		return d.reach(ctx, h, false)
	}), nil
}

func (d Dead) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := env.View().Unit(ctx, d.Unit())
	if err != nil {
		return unlessOffline(err)
	}
	if !up(unit) {
		return states.Unchanged("Service is already stopped"), nil
	}
	return d.planReaction(unit, host.Stop, "stopped"), nil
}

func (Dead) Prunes(_ context.Context, _ *minion.Env, thing host.Thing, _ []host.Thing) (*value.Dict, error) {
	arguments := states.Naming(host.ServiceThing, thing)
	if arguments != nil {
		arguments.With("enable", value.Bool(false))
	}
	return arguments, nil
}
