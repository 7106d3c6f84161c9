// Package npm installs and lists the packages of Node.js.
package npm

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cmd"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[installCall]("npm.install", "Installs packages, or else those of a directory's package.json."),
		modules.Define[listCall]("npm.list", "Maps the installed packages to what npm tells of them."),
		modules.Define[uninstallCall]("npm.uninstall", "Removes a package."),
	}
}

type installCall struct {
	Package  Spec            `salt:"pkg" doc:"A package."`
	Packages []Spec          `salt:"pkgs" doc:"Several packages."`
	Dir      host.Path       `salt:"dir" doc:"The project's directory; by default the packages are global."`
	User     string          `salt:"runas" doc:"The user to run npm as."`
	Registry string          `salt:"registry" doc:"The registry's URL."`
	Env      cmd.Environment `salt:"env" doc:"Variables for npm."`
	DryRun   bool            `salt:"dry_run" doc:"Only tell what would change."`

	_ args.Inert `salt:"silent"`
}

func (c installCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if c.Package != "" {
		c.Packages = []Spec{c.Package}
	}
	if c.Packages == nil && c.Dir == "" {
		return nil, errors.New("give pkg, pkgs or dir")
	}
	project := Project{Dir: c.Dir, User: c.User, Registry: c.Registry, Env: c.Env}
	if c.DryRun {
		return project.Rehearse(ctx, h, c.Packages)
	}
	return project.Install(ctx, h, c.Packages)
}

// Place holds the arguments with which functions name a Project.
type Place struct {
	Dir  host.Path       `salt:"dir" doc:"The project's directory; by default the packages are global."`
	User string          `salt:"runas" doc:"The user to run npm as."`
	Env  cmd.Environment `salt:"env" doc:"Variables for npm."`
}

func (p Place) project() Project { return Project{Dir: p.Dir, User: p.User, Env: p.Env} }

type uninstallCall struct {
	Package Spec `salt:"pkg,required" doc:"The package."`
	Place
}

func (c uninstallCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if err := c.project().Uninstall(ctx, h, c.Package.Name()); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type listCall struct {
	Package Spec `salt:"pkg" doc:"Only this package."`
	Place
	Depth *int `salt:"depth" doc:"How many levels of dependencies to add."`
}

func (c listCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	var words []string
	if c.Depth != nil {
		words = append(words, fmt.Sprint("--depth=", *c.Depth))
	}
	if c.Package != "" {
		words = append(words, string(c.Package))
	}
	found, err := c.project().dependencies(ctx, h, words...)
	if errors.Is(err, tool.ErrGuessed) {
		return value.NewDict(), nil
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}
