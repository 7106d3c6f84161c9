package selinux

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/selinux"
	"gosalt/states"
	"gosalt/states/kit/goal"
	"gosalt/states/kit/step"
)

type Module struct {
	Name    string          `salt:"name,required" doc:"The module."`
	Enabled selinux.Enabled `salt:"module_state" default:"Enabled" doc:"Enabled or Disabled."`
	Version string          `salt:"version" default:"any" doc:"Only any: semodule has not told versions since 2.4."`
	Install bool            `salt:"install" doc:"Install it from source, and again when that file changes."`
	Source  string          `salt:"source" doc:"The path or URL of its .pp or .cil file; by default the name."`
	Remove  bool            `salt:"remove" doc:"Remove it."`
}

func (m Module) Validate() error {
	switch {
	case m.Install && m.Remove:
		return errors.New("only one of install and remove can be set")
	case m.Version != "any":
		return fmt.Errorf("version is %w, as semodule no longer tells it", args.ErrUnsupported)
	case m.Install && m.Source == "":
		return nil
	}
	return new(selinux.Name).DecodeArg(value.Str(m.Name))
}

func (Module) Records() record.Shape { return selinux.Modules().Shape() }

func (m Module) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	name := selinux.Name(m.Name)
	if m.Remove {
		return ModuleRemove{name}.Plan(ctx, env)
	}
	var steps step.Sequence
	var old selinux.Module
	var err error
	if m.Install {
		name, old, err = planInstalling(ctx, env, &steps, cmp.Or(m.Source, m.Name))
	} else {
		old, err = findModule(ctx, env, name)
	}
	if err != nil {
		return states.Plan{}, err
	}
	word := map[selinux.Enabled]string{true: "enabled", false: "disabled"}[m.Enabled]
	subject := "Module " + string(name)
	if old.Disabled != bool(m.Enabled) {
		steps.Say(subject + " is " + word)
		return steps.Plan(". "), nil
	}
	steps.Add(subject+" would be "+word, subject+" has been "+word, "state", value.Str(word),
		func(ctx context.Context, h host.Host) error { return old.Switch(ctx, h, name, m.Enabled) })
	return steps.Plan(". "), nil
}

// findModule takes every module for enabled that a simulated node does not list.
func findModule(ctx context.Context, env *states.Env, name selinux.Name) (selinux.Module, error) {
	found, err := selinux.Modules().Find(ctx, env.Env, string(name))
	switch {
	case found != nil:
		return *found, nil
	case err != nil || env.View().RunMode().IsOffline():
		return selinux.Module{}, err
	}
	return selinux.Module{}, host.Missing("the policy has no module %s", name)
}

// planInstalling returns the module as it is after the steps.
func planInstalling(
	ctx context.Context, env *states.Env, steps *step.Sequence, location string,
) (name selinux.Name, module selinux.Module, err error) {
	file, err := selinux.OpenPackage(ctx, env.Env, location)
	if err != nil {
		return "", module, err
	}
	old, err := selinux.Modules().Find(ctx, env.Env, string(file.Name))
	if err != nil {
		return "", module, err
	}
	same, err := file.WasInstalled(env.View())
	if err != nil {
		return "", module, err
	}
	subject := "Module " + string(file.Name)
	if old != nil {
		module.Disabled = old.Disabled
	}
	if same && old != nil && !old.Stock {
		steps.Say(subject + " is already installed")
		return file.Name, module, nil
	}
	steps.Add(subject+" would be installed", subject+" has been installed", "installed", value.Str(file.Name),
		func(ctx context.Context, h host.Host) error { return file.Install(ctx, h, module) })
	return file.Name, module, nil
}

type ModuleInstall struct {
	Name string `salt:"name,required" doc:"The path or URL of a .pp or .cil file, which is named after the module."`
}

func (m ModuleInstall) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	var steps step.Sequence
	if _, _, err := planInstalling(ctx, env, &steps, m.Name); err != nil {
		return states.Plan{}, err
	}
	return steps.Plan(". "), nil
}

type ModuleRemove struct {
	Name selinux.Name `salt:"name,required" doc:"The module."`
}

func (m ModuleRemove) Goal() states.Goal {
	return goal.Absent[selinux.Module]{
		Kind:   selinux.Modules(),
		Name:   string(m.Name),
		Delete: func(ctx context.Context, h host.Host) error { return selinux.RemoveModule(ctx, h, m.Name) },
	}
}

func (m ModuleRemove) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	old, err := selinux.Modules().Find(ctx, env.Env, string(m.Name))
	if err != nil {
		return states.Plan{}, err
	}
	if old != nil && old.Stock {
		return states.Plan{}, fmt.Errorf("the module %s is the distribution's; disable it with selinux.module", m.Name)
	}
	return m.Goal().Plan(ctx, env)
}
