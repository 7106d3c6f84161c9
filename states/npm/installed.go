package npm

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cmd"
	"gosalt/modules/kit/record"
	"gosalt/modules/npm"
	"gosalt/states"
)

type Installed struct {
	Name     string          `salt:"name,required" doc:"The package, unless pkgs is given: a name, perhaps with @ and a version, range or tag; or a path or URL."`
	Packages []npm.Spec      `salt:"pkgs" doc:"Several packages."`
	Dir      host.Path       `salt:"dir" doc:"The project's directory; by default the packages are global."`
	User     string          `salt:"user|runas" doc:"The user to run npm as."`
	Force    bool            `salt:"force_reinstall" doc:"Install them on every run."`
	Registry string          `salt:"registry" doc:"The registry's URL."`
	Env      cmd.Environment `salt:"env" doc:"Variables for npm."`
}

func (i *Installed) Validate() error {
	if len(i.Packages) > 0 {
		return nil
	}
	return args.Decode(&i.Packages, value.Str(i.Name))
}

func (i *Installed) project() npm.Project {
	return npm.Project{Dir: i.Dir, User: i.User, Registry: i.Registry, Env: i.Env}
}

func (i *Installed) Records() record.Shape { return i.project().Packages().Shape() }

func (i *Installed) Owns() []host.Thing {
	var things []host.Thing
	for _, spec := range i.Packages {
		if name := spec.Name(); name != "" {
			things = append(things, i.project().Packages().Thing(name))
		}
	}
	return things
}

func (*Installed) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	found, err := npm.ProjectAt(thing.Place).Packages().Find(ctx, env, thing.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return found != nil, err
}

func (i *Installed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	project := i.project()
	var due []npm.Spec
	outcome := map[string]*npm.Package{}
	for _, spec := range i.Packages {
		need, err := project.Need(ctx, env.Env, spec)
		if err != nil {
			return states.Plan{}, err
		}
		if !need.IsMet || i.Force {
			due = append(due, spec)
			outcome[cmp.Or(need.Name, string(spec))] = &need.Outcome
		}
	}
	if due == nil {
		return states.Unchanged("Package(s) '%s' satisfied", joined(i.Packages)), nil
	}
	before, err := project.Packages().All(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	changes := modules.OldAndNew(value.NewList(), value.Strings(due))
	preview := states.Report{Comment: "NPM package(s) '" + joined(due) + "' are set to be installed", Changes: changes}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		// A simulation cannot tell which programs come with them, so the command stays an unforeseen one.
		err := project.Packages().Become(ctx, h, outcome, func(ctx context.Context, _ host.Host) error {
			_, err := project.Install(ctx, h, due)
			return err
		})
		if err != nil {
			return states.Report{}, err
		}
		after, err := project.Packages().All(ctx, env.On(h))
		if err != nil {
			return states.Report{}, err
		}
		if maps.Equal(before, after) && !i.Force {
			return states.Report{Comment: "Package(s) '" + joined(due) + "' were already up to date"}, nil
		}
		return states.Report{Comment: "Package(s) '" + joined(due) + "' successfully installed", Changes: changes}, nil
	}}, nil
}

func joined(specs []npm.Spec) string {
	return strings.Join(value.Texts(value.Strings(specs).Items), ", ")
}
