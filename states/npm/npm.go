// Package npm holds the states that keep the packages of Node.js.
package npm

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/npm"
	"gosalt/states"
	"gosalt/states/kit/goal"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Bootstrap]("npm.bootstrap", "Installs what a directory's package.json needs."),
		states.Define[Installed]("npm.installed", "Installs packages, in a directory or for the whole machine."),
		states.Define[Removed]("npm.removed", "Removes a package."),
	}
}

type Removed struct {
	Name npm.Spec  `salt:"name,required" doc:"The package."`
	Dir  host.Path `salt:"dir" doc:"The project's directory; by default the package is global."`
	User string    `salt:"user|runas" doc:"The user to run npm as."`
}

func (r Removed) Validate() error {
	if r.Name.Name() != string(r.Name) {
		return errors.New("name must be a package's bare name")
	}
	return nil
}

func (r Removed) Goal() states.Goal {
	project := npm.Project{Dir: r.Dir, User: r.User}
	return goal.Absent[npm.Package]{
		Kind:   project.Packages(),
		Name:   string(r.Name),
		Delete: func(ctx context.Context, h host.Host) error { return project.Uninstall(ctx, h, string(r.Name)) },
	}
}

func (r Removed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.Goal().Plan(ctx, env)
}

type Bootstrap struct {
	Name host.Path `salt:"name,required" doc:"The project's directory."`
	User string    `salt:"user|runas" doc:"The user to run npm as."`

	_ args.Inert `salt:"silent"`
}

func (b Bootstrap) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	// Without it, npm would take a project further up.
	if _, err := env.View().Stat(b.Name.Join("package.json")); err != nil {
		return states.Plan{}, err
	}
	project := npm.Project{Dir: b.Name, User: b.User}
	account, err := project.Rehearse(ctx, env.View(), nil)
	if err != nil {
		return states.Plan{}, err
	}
	if !npm.HasChanges(account) {
		return states.Unchanged("Directory is already bootstrapped"), nil
	}
	install := func(ctx context.Context, h host.Host) error {
		_, err := project.Install(ctx, h, nil)
		return err
	}
	pending := fmt.Sprintf("%s is set to be bootstrapped", b.Name)
	changes := step.Change(string(b.Name), "Bootstrapped")
	return step.Plan(pending, "Directory was successfully bootstrapped", changes, install), nil
}
