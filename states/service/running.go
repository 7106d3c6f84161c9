package service

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/service"
	"gosalt/states"
)

// Running is service.running.
type Running struct {
	Lifecycle
	service.Starting
	Reload bool       `salt:"reload" doc:"React to a watch by reloading, in place of restarting."`
	Force  bool       `salt:"force" doc:"With reload, restart a service that has no way to reload."`
	_      args.Inert `salt:"full_restart"`
}

func (r Running) Owns() []host.Thing { return r.things() }

func (r Running) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := r.present(ctx, env.View())
	switch {
	case err != nil:
		return unlessOffline(err)
	case !unit.Active:
		preview := states.Report{Comment: fmt.Sprintf("Service %s is set to start", r.Name)}
		return r.plan(unit, preview, r.start), r.checkMask(env.View(), unit, r.Starting)
	case bootDiffers(unit, r.Enable):
		return r.planBoot(unit, *r.Enable, r.Starting), r.checkMask(env.View(), unit, r.Starting)
	case len(r.Masks(env.View(), r.Unit())) > 0:
		preview := states.Report{Comment: fmt.Sprintf("Service %s would be unmasked", r.Name), StillReact: true}
		return r.plan(unit, preview, r.unmask), nil
	}
	return states.Unchanged("The service %s is already running", r.Name), nil
}

func (r Running) start(ctx context.Context, h host.Host) (states.Report, error) {
	if err := r.RemoveMasks(ctx, h, r.Unit()); err != nil {
		return states.Report{}, err
	}
	return r.reach(ctx, h, true, r.NoBlock)
}

func (r Running) unmask(ctx context.Context, h host.Host) (states.Report, error) {
	if err := r.RemoveMasks(ctx, h, r.Unit()); err != nil {
		return states.Report{}, err
	}
	return states.Report{Comment: fmt.Sprintf("Service %s was unmasked", r.Name), Changes: r.changed(true), StillReact: true}, nil
}

func (r Running) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := r.present(ctx, env.View())
	if err != nil {
		return unlessOffline(err)
	}
	action, done := host.Restart, "restarted"
	switch {
	case !unit.Active:
		done = "started"
	case r.Reload && r.Force:
		action, done = host.ForceReload, "forcefully reloaded"
	case r.Reload:
		action, done = host.Reload, "reloaded"
	}
	return r.planReaction(unit, action, done, r.NoBlock), nil
}

func (l Lifecycle) planReaction(unit host.Unit, action host.UnitAction, done string, noBlock bool) states.Plan {
	return l.plan(unit, states.Report{Comment: "Service is set to be " + done}, func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := l.act(ctx, h, action, noBlock); err != nil {
			return states.Report{}, err
		}
		return states.Report{Comment: "Service " + done, Changes: l.changed(true)}, nil
	})
}

func (r Running) Reaction() states.Reaction {
	if r.Reload {
		return states.Reloads
	}
	return states.Restarts
}
