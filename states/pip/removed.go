package pip

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/pip"
	"gosalt/states"
)

type Removed struct {
	Name pip.Requirements `salt:"name,required" doc:"The package, unless pkgs or requirements is given. With conditions, only such a version is removed."`
	pip.Selection
	pip.Sources
}

func (r *Removed) Removes(thing host.Thing) bool {
	selection := r.Selection
	if r.Packages == nil && r.Files == nil {
		selection.Packages = r.Name
	}
	return selection.MayName(thing)
}

func (r *Removed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	installed, err := r.Installed(ctx, env.Env, env.View())
	if err != nil {
		return states.Plan{}, err
	}
	unwanted := r.Name
	if r.Packages != nil || r.Files != nil {
		if unwanted, err = r.All(ctx, env.Env); err != nil {
			return states.Plan{}, err
		}
	}
	var names []string
	changes := value.NewDict()
	for _, requirement := range unwanted {
		requirement = requirement.Plain()
		if name, _ := requirement.Parts(); requirement.MetBy(installed) {
			names = append(names, name)
			changes.With(name, value.Str("Removed"))
		}
	}
	if names == nil {
		return states.Unchanged("Package is not installed."), nil
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("Package %s is set to be removed", strings.Join(names, ", ")), Changes: changes},
		Apply:   func(ctx context.Context, h host.Host) (states.Report, error) { return r.remove(ctx, env, h, names) },
	}, nil
}

func (r *Removed) remove(ctx context.Context, env *states.Env, h host.Host, names []string) (states.Report, error) {
	said, failure := r.Remove(ctx, env.Env, h, r.Sources, names)
	installed, err := r.Installed(ctx, env.Env, h)
	if err != nil {
		return states.Report{}, cmp.Or(failure, err)
	}
	report := states.Report{Changes: value.NewDict()}
	for _, name := range names {
		// pip reports success when it skips a package that lies outside its environment.
		if _, remains := installed.Find(name); remains {
			failure = cmp.Or(failure, fmt.Errorf("%s is still installed: %s", name, said))
		} else {
			report.Changes.With(name, value.Str("Removed"))
		}
	}
	if failure == nil {
		report.Comment = "Package was successfully removed."
	}
	return report, failure
}
