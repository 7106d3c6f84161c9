package service

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/service"
	"gosalt/states"
)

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
	settled := states.Unchanged("Service %s is already enabled, and is in the desired state", e.Name)
	return e.planBoot(ctx, env.View(), unit, new(true), e.Starting, settled)
}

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
	case !unit.Exists && !unit.Unsure:
		return states.Unchanged("%v", d.unavailable()), nil
	}
	settled := states.Unchanged("Service %s is already disabled, and is in the desired state", d.Name)
	return d.planBoot(ctx, env.View(), unit, new(false), service.Starting{}, settled)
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

// planBoot sets the start at boot, or returns settled if there is nothing to set.
func (s Subject) planBoot(
	ctx context.Context, view host.View, unit host.Unit, enable *bool, starting service.Starting, settled states.Plan,
) (states.Plan, error) {
	if enable == nil {
		return settled, nil
	}
	differs, err := host.BootDiffers(ctx, view, s.Unit(), *enable)
	if err != nil {
		return states.Plan{}, err
	}
	if !differs && !unit.Unsure {
		return settled, nil
	}
	if err := s.checkMask(view, unit, starting); err != nil && *enable {
		return states.Plan{}, err
	}
	comment := fmt.Sprintf("Service %s set to be %sd", s.Name, bootAction(*enable))
	preview := states.Report{Comment: comment, Changes: s.changed(true), StillReact: true}
	return s.plan(unit, preview, func(ctx context.Context, h host.Host) (states.Report, error) {
		if err := starting.RemoveMasks(ctx, h, s.Unit()); err != nil {
			return states.Report{}, err
		}
		if err := s.setBoot(ctx, h, *enable); err != nil {
			return states.Report{}, err
		}
		report := s.bootReport(*enable, "in the desired state")
		report.StillReact = true
		return report, nil
	}), nil
}

func bootAction(enable bool) host.UnitAction {
	if enable {
		return host.Enable
	}
	return host.Disable
}

// setBoot checks the outcome, since systemctl also succeeds where it has ignored the unit.
func (s Subject) setBoot(ctx context.Context, h host.Host, enable bool) error {
	name, err := service.OwnName(ctx, h, s.Unit())
	if err != nil {
		return err
	}
	if err := h.ControlUnit(ctx, name, bootAction(enable), host.UnitOptions{}); err != nil {
		return err
	}
	differs, err := host.BootDiffers(ctx, h, name, enable)
	if differs {
		return fmt.Errorf("systemctl did not %s %s; see systemctl is-enabled --full %[2]s", bootAction(enable), name)
	}
	return err
}

func (s Subject) bootReport(enable bool, status string) states.Report {
	return states.Report{Comment: fmt.Sprintf("Service %s has been %sd, and is %s", s.Name, bootAction(enable), status), Changes: s.changed(true)}
}
