package selinux

import (
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/modules/kit/sysconf"
	"gosalt/modules/selinux"
	"gosalt/states"
	"gosalt/states/kit/goal"
	"gosalt/states/kit/step"
)

type FileRulePresent struct{ selinux.FileRule }

func (f FileRulePresent) Validate() error {
	if f.Type == "" {
		return errors.New("a rule needs a sel_type")
	}
	return f.FileRule.Validate()
}

func (f FileRulePresent) Goal() states.Goal {
	return goal.Present[selinux.Label]{
		Kind: selinux.FileRules(),
		Name: f.Name(),
		Want: f.Want,
		Put: func(ctx context.Context, h host.Host, old *selinux.Label, _ selinux.Label) error {
			return f.Put(ctx, h, old)
		},
	}
}

func (f FileRulePresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return f.Goal().Plan(ctx, env)
}

type FileRuleAbsent struct{ selinux.FileRule }

func (f FileRuleAbsent) Goal() states.Goal {
	return goal.Absent[selinux.Label]{Kind: selinux.FileRules(), Name: f.Name(), Delete: f.Delete}
}

func (f FileRuleAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	found, err := f.Find(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if found == nil {
		return states.Unchanged("The %s is already absent", selinux.FileRules().Thing(f.Name())), nil
	}
	return f.Goal().Plan(ctx, env)
}

type Applied struct{ selinux.Relabelling }

func (a Applied) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	view := env.View()
	settled := states.Unchanged("SELinux policies are already applied for %s", a.Path)
	switch {
	case !sysconf.Exists(view, a.Path) && len(view.Unforeseen()) > 0:
		return states.Plan{}, host.Missing("%s does not exist", a.Path)
	case !sysconf.Exists(view, a.Path): // Formulas give the rule's pattern, and to Salt that is no fault.
		return step.Warn(settled, string(a.Path)+" does not exist; the name is a path, and no pattern"), nil
	case selinux.Running(view) == selinux.Disabled:
		return step.Warn(settled, "SELinux is disabled, so no file is relabelled"), nil
	}
	pending, err := a.Pending(ctx, view)
	if err != nil {
		return states.Plan{}, err
	}
	if pending.Len() == 0 {
		return settled, nil
	}
	apply := func(ctx context.Context, h host.Host) (states.Report, error) {
		changes, err := a.Make(ctx, h)
		if err != nil {
			return states.Report{Changes: changes}, err
		}
		return states.Report{Comment: "Relabelled " + string(a.Path), Changes: changes}, nil
	}
	preview := states.Report{Comment: string(a.Path) + " would be relabelled", Changes: pending}
	return states.Plan{Preview: preview, Apply: apply}, nil
}
