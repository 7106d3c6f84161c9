package service

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/service"
	"gosalt/states"
)

// Enabled is service.enabled.
type Enabled struct {
	Subject
	service.Starting
	_ args.Unsupported `salt:"root"`
}

func (e Enabled) Owns() []host.Thing { return e.things() }

func (e Enabled) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := e.present(ctx, env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if !bootDiffers(unit, new(true)) {
		return states.Unchanged("Service %s is already enabled, and is in the desired state", e.Name), nil
	}
	return e.planBoot(unit, true, e.Starting), e.checkMask(env.View(), unit, e.Starting)
}

// Disabled is service.disabled.
type Disabled struct {
	Subject
	_ args.Inert       `salt:"no_block"`
	_ args.Unsupported `salt:"root"`
}

func (d Disabled) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	unit, err := env.View().Unit(ctx, d.Unit())
	switch {
	case err != nil:
		return states.Plan{}, err
	case unit.Unsure || bootDiffers(unit, new(false)):
		return d.planBoot(unit, false, service.Starting{}), nil
	case !unit.Exists:
		return states.Unchanged("%v", d.unavailable()), nil
	}
	return states.Unchanged("Service %s is already disabled, and is in the desired state", d.Name), nil
}

// bootDiffers takes a static unit to be as wanted either way, since nothing can change it.
func bootDiffers(unit host.Unit, enable *bool) bool {
	return enable != nil && unit.Boot != host.Static && *enable != (unit.Boot == host.Enabled)
}

// present describes a unit that has to exist.
func (s Subject) present(ctx context.Context, view host.View) (host.Unit, error) {
	unit, err := view.Unit(ctx, s.Unit())
	if err == nil && !unit.Exists && !unit.Unsure {
		err = s.unavailable()
	}
	return unit, err
}

// checkMask refuses a unit that is masked and will stay so.
func (s Subject) checkMask(files host.FileView, unit host.Unit, starting service.Starting) error {
	if unit.Masked && len(starting.Masks(files, s.Unit())) == 0 {
		return fmt.Errorf("the service %s is masked; unmask or unmask_runtime removes the mask", s.Name)
	}
	return nil
}

func (s Subject) planBoot(unit host.Unit, enable bool, starting service.Starting) states.Plan {
	preview := states.Report{Comment: fmt.Sprintf("Service %s set to be %sd", s.Name, bootAction(enable)), StillReact: true}
	return s.plan(unit, preview, func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := starting.RemoveMasks(ctx, h, s.Unit()); err != nil {
			return states.Report{}, err
		}
		if err := s.setBoot(ctx, h, enable); err != nil {
			return states.Report{}, err
		}
		report := s.bootReport(enable, "in the desired state")
		report.StillReact = true
		return report, nil
	})
}

func bootAction(enable bool) host.UnitAction {
	if enable {
		return host.Enable
	}
	return host.Disable
}

func (s Subject) setBoot(ctx context.Context, h host.Host, enable bool) error {
	return h.ControlUnit(ctx, s.Unit(), bootAction(enable), host.UnitOptions{})
}

func (s Subject) bootReport(enable bool, status string) states.Report {
	return states.Report{Comment: fmt.Sprintf("Service %s has been %sd, and is %s", s.Name, bootAction(enable), status), Changes: s.changed(true)}
}
