// Package service holds the states of systemd's units.
package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/service"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Running]("service.running", "Keeps a service running, and restarts or reloads it when a watched state changes."),
		states.Define[Dead]("service.dead", "Keeps a service stopped."),
		states.Define[Enabled]("service.enabled", "Makes a service start at boot, without starting it now."),
		states.Define[Disabled]("service.disabled", "Keeps a service from starting at boot, without stopping it now."),
		states.Define[Masked]("service.masked", "Makes a service impossible to start, without stopping it now."),
		states.Define[Unmasked]("service.unmasked", "Removes a service's mask."),
	}
}

// Subject is the unit that a state is about.
type Subject struct{ service.Named }

func (s Subject) Announce(view host.View) { view.ExpectUnit(s.Unit()) }

func (s Subject) things() []host.Thing {
	return []host.Thing{{Kind: host.ServiceThing, Name: s.Unit().Short()}}
}

func (s Subject) changed(to bool) *value.Dict { return value.NewDict().With(s.Name, value.Bool(to)) }

func (s Subject) unavailable() error {
	return host.Missing("The named service %s is not available", s.Name)
}

// plan wraps a change to a unit. Where a preview only supposes that the unit exists, it makes the change
// for later states to see, and leaves the verdict to the real run.
func (s Subject) plan(unit host.Unit, preview states.Report, apply func(context.Context, host.Host) (states.Report, error)) states.Plan {
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		report, err := apply(ctx, h)
		if err == nil && unit.Unsure {
			err = s.unavailable()
		}
		return report, err
	}}
}

// Lifecycle holds the arguments that running and dead share.
type Lifecycle struct {
	Subject
	Enable    *bool         `salt:"enable" doc:"Whether the service starts at boot. Left out, that stays as it is."`
	InitDelay time.Duration `salt:"init_delay" doc:"Seconds to wait after starting or stopping, before the result is checked."`
	Mistaken  *bool         `salt:"enabled" doc:"Refused, since enable is what is meant."`
	service.Starting
	_ args.Inert       `salt:"sig|timeout|beacon_data"`
	_ args.Unsupported `salt:"beacon|root"`
}

func (l Lifecycle) Validate() error {
	if l.Mistaken != nil {
		return errors.New("there is no argument enabled; did you mean enable?")
	}
	return nil
}

// act starts or stops the unit, and waits for init_delay.
func (l Lifecycle) act(ctx context.Context, h host.Host, action host.UnitAction) error {
	if err := h.ControlUnit(ctx, l.Unit(), action, host.UnitOptions{NoBlock: l.NoBlock}); err != nil || l.InitDelay == 0 {
		return err
	}
	return h.Wait(ctx, l.InitDelay)
}

func (l Lifecycle) bootDiffers(ctx context.Context, view host.View) (bool, error) {
	if l.Enable == nil {
		return false, nil
	}
	return host.BootDiffers(ctx, view, l.Unit(), *l.Enable)
}

// transition is a start or a stop, with Salt's words for it.
type transition struct {
	action               host.UnitAction
	done, failed, status string
}

func transitionTo(active bool) transition {
	if active {
		return transition{action: host.Start, done: "Started service %s", failed: "start", status: "running"}
	}
	return transition{action: host.Stop, done: "Service %s was killed", failed: "die", status: "dead"}
}

// reach brings the unit up or down, checks that it got there, and then sets its start at boot.
func (l Lifecycle) reach(ctx context.Context, h host.Host, active bool) (states.Report, error) {
	to := transitionTo(active)
	if err := l.act(ctx, h, to.action); err != nil {
		return states.Report{}, err
	}
	unit, err := h.Unit(ctx, l.Unit())
	if err != nil {
		return states.Report{}, err
	}
	var report states.Report
	var failure error
	if unit.Active == active || l.NoBlock {
		report = states.Report{Comment: fmt.Sprintf(to.done, l.Name), Changes: l.changed(active)}
	} else {
		failure = fmt.Errorf("Service %s failed to %s", l.Name, to.failed) //nolint:staticcheck // Salt's words
	}
	if differs, err := l.bootDiffers(ctx, h); err != nil || !differs {
		return report, errors.Join(failure, err)
	}
	if err := l.RemoveMasks(ctx, h, l.Unit()); err != nil {
		return report, errors.Join(failure, err)
	}
	if err := l.setBoot(ctx, h, *l.Enable); err != nil {
		return report, errors.Join(failure, err)
	}
	if failure != nil {
		return states.Report{Changes: l.changed(true)}, failure
	}
	return l.bootReport(*l.Enable, to.status), nil
}

// unlessOffline turns the lack of a running systemd into success, as Salt does, so that images can be
// built in a chroot.
func unlessOffline(err error) (states.Plan, error) {
	if !errors.Is(err, host.ErrUnitsOffline) {
		return states.Plan{}, err
	}
	return states.Plan{Preview: states.Report{Comment: "Running in OFFLINE mode. Nothing to do", Warnings: []string{err.Error()}}}, nil
}
