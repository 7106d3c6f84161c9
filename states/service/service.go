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

// States lists the family.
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
	Enable    *bool            `salt:"enable" doc:"Whether the service starts at boot. Left out, that stays as it is."`
	InitDelay time.Duration    `salt:"init_delay" doc:"Seconds to wait after starting or stopping, before the result is checked."`
	Mistaken  *bool            `salt:"enabled" doc:"Refused, since enable is what is meant."`
	_         args.Inert       `salt:"sig|timeout"`
	_         args.Unsupported `salt:"beacon"`
}

func (l Lifecycle) Validate() error {
	if l.Mistaken != nil {
		return errors.New("there is no argument enabled; did you mean enable?")
	}
	return nil
}

// act starts or stops the unit, and waits for init_delay.
func (l Lifecycle) act(ctx context.Context, h host.Host, action host.UnitAction, noBlock bool) error {
	if err := h.ControlUnit(ctx, l.Unit(), action, host.UnitOptions{NoBlock: noBlock}); err != nil || l.InitDelay == 0 {
		return err
	}
	return h.Wait(ctx, l.InitDelay)
}

// reach brings the unit up or down, checks that it got there, and then sets its start at boot.
func (l Lifecycle) reach(ctx context.Context, h host.Host, active, noBlock bool) (states.Report, error) {
	action, done, failed, status := host.Stop, "Service %s was killed", "die", "dead"
	if active {
		action, done, failed, status = host.Start, "Started service %s", "start", "running"
	}
	if err := l.act(ctx, h, action, noBlock); err != nil {
		return states.Report{}, err
	}
	unit, err := h.Unit(ctx, l.Unit())
	if err != nil {
		return states.Report{}, err
	}
	report := states.Report{Comment: fmt.Sprintf(done, l.Name), Changes: l.changed(active)}
	if unit.Active != active && !noBlock {
		report, err = states.Report{}, fmt.Errorf("Service %s failed to %s", l.Name, failed) //nolint:staticcheck // Salt's words
	}
	if !bootDiffers(unit, l.Enable) {
		return report, err
	}
	if bootErr := l.setBoot(ctx, h, *l.Enable); bootErr != nil {
		return report, errors.Join(err, bootErr)
	}
	if err != nil {
		return states.Report{Changes: l.changed(true)}, err
	}
	return l.bootReport(*l.Enable, status), nil
}

// unlessOffline turns the lack of a running systemd into success, as Salt does, so that images can be
// built in a chroot.
func unlessOffline(err error) (states.Plan, error) {
	if !errors.Is(err, host.ErrUnitsOffline) {
		return states.Plan{}, err
	}
	return states.Plan{Preview: states.Report{Comment: "Running in OFFLINE mode. Nothing to do", Warnings: []string{err.Error()}}}, nil
}
