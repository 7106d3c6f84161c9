package service

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/service"
	"gosalt/states"
)

type Running struct {
	Lifecycle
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
		preview := states.Report{Comment: fmt.Sprintf("Service %s is set to start", r.Name), Changes: r.changed(true)}
		return r.explained(env, r.plan(unit, preview, r.start)), r.checkMask(env.View(), unit, r.Starting)
	}
	settled := states.Unchanged("The service %s is already running", r.Name)
	if len(r.Masks(env.View(), r.Unit())) > 0 {
		preview := states.Report{Comment: fmt.Sprintf("Service %s would be unmasked", r.Name), Changes: r.changed(true), StillReact: true}
		settled = r.plan(unit, preview, r.unmask)
	}
	return r.planBoot(ctx, env.View(), unit, r.Enable, r.Starting, settled)
}

// explained has a failure say what the service has logged.
func (r Running) explained(env *states.Env, plan states.Plan) states.Plan {
	apply := plan.Apply
	plan.Apply = func(ctx context.Context, h host.Host) (states.Report, error) {
		report, err := apply(ctx, h)
		if err != nil {
			return report, service.WithJournal(ctx, env.Env, r.Unit(), err)
		}
		return report, nil
	}
	return plan
}

func (r Running) start(ctx context.Context, h host.Host) (states.Report, error) {
	if err := r.RemoveMasks(ctx, h, r.Unit()); err != nil {
		return states.Report{}, err
	}
	return r.reach(ctx, h, true)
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
	switch {
	case !unit.Active:
		return r.explained(env, r.planReaction(unit, host.Restart, "started")), nil
	case r.Reload && r.Force:
		return r.explained(env, r.planReaction(unit, host.ForceReload, "forcefully reloaded")), nil
	case r.Reload:
		return r.explained(env, r.planReaction(unit, host.Reload, "reloaded")), nil
	}
	return r.explained(env, r.planReaction(unit, host.Restart, "restarted")), nil
}

func (l Lifecycle) planReaction(unit host.Unit, action host.UnitAction, done string) states.Plan {
	preview := states.Report{Comment: "Service is set to be " + done, Changes: l.changed(true)}
	return l.plan(unit, preview, func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := l.act(ctx, h, action); err != nil {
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
