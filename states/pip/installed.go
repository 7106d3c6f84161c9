package pip

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/pip"
	"gosalt/states"
)

type Installed struct {
	Name string `salt:"name,required" doc:"The package, unless pkgs, requirements or editable is given."`
	pip.Installation
}

func (i *Installed) Validate() error {
	if i.Packages == nil && i.Files == nil && i.Editable == nil {
		return i.Packages.DecodeArg(value.Str(i.Name))
	}
	return nil
}

func (*Installed) Records() record.Shape { return pip.Shape() }

func (i *Installed) Owns() []host.Thing { return i.Things() }

func (i *Installed) Minds(thing host.Thing) bool { return i.MayName(thing) }

func (*Installed) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	return pip.Has(ctx, env, thing)
}

const alreadyInstalled = "All specified packages are already installed"

func (i *Installed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	attempt := pip.Attempt{Installation: i.Installation, Env: env.Env, Journal: env.Journal}
	before, err := attempt.Survey(ctx, env.View())
	if err != nil {
		return states.Plan{}, err
	}
	needed, err := i.Needed(ctx, env.Env, before)
	if err != nil {
		return states.Plan{}, err
	}
	if !needed {
		var comment strings.Builder
		for _, requirement := range i.Packages {
			fmt.Fprintf(&comment, "Python package %s was already installed\n", requirement)
		}
		return states.Unchanged("%s%s", comment.String(), alreadyInstalled), nil
	}
	return states.Plan{Preview: i.preview(env.View(), before), Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		written, err := attempt.Install(ctx, h, before)
		report := states.Report{Changes: value.NewDict()}
		for _, installed := range written {
			report.Changes.With(installed.String(), value.Str("Installed"))
		}
		if err == nil && len(written) > 0 {
			report.Comment = "All packages were successfully installed"
		} else if err == nil {
			report.Comment = alreadyInstalled
		}
		return report, err
	}}, nil
}

func (i *Installed) preview(view host.FileView, installed pip.Installed) states.Report {
	var remarks []string
	changes := value.NewDict()
	for _, requirement := range slices.Concat(i.Packages, i.Editable) {
		if !i.Meets(view, requirement, installed) || i.Upgrade || i.ForceReinstall || i.IgnoreInstalled {
			remarks = append(remarks, fmt.Sprintf("Python package %s is set to be installed", requirement))
			changes.With(requirement.String(), value.Str("Installed"))
		}
	}
	for _, location := range i.Files {
		remarks = append(remarks, fmt.Sprintf("Requirements file '%s' will be processed.", pip.Requirement(location)))
		changes.With("requirements", value.Bool(true))
	}
	return states.Report{Comment: strings.Join(remarks, "\n"), Changes: changes}
}
