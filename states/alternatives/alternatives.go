// Package alternatives holds the states that decide which program a generic name stands for.
package alternatives

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/alternatives"
	"gosalt/modules/kit/sysconf"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Install]("alternatives.install", "Registers a choice for a generic name."),
		states.Define[Remove]("alternatives.remove", "Removes a choice from a generic name."),
		states.Define[Set]("alternatives.set", "Makes a generic name stand for one of its choices."),
		states.Define[Auto]("alternatives.auto", "Makes a generic name stand for its choice of the highest priority."),
	}
}

func running(change alternatives.Change) step.Action {
	return func(ctx context.Context, h host.Host) error {
		_, err := change.Run(ctx, host.Foreseeing(h))
		return err
	}
}

type Install struct{ alternatives.Offered }

func (i Install) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	path := string(i.Path)
	group, err := alternatives.Read(env.View(), i.Name)
	if err != nil {
		return states.Plan{}, err
	}
	// The program writes its database before the links, which a kill can leave out.
	if _, err := env.View().Lstat(host.Path(group.Link)); group.Has(path) && group.Current != "" && err == nil {
		return states.Unchanged("Alternative %s for %s is already registered", path, i.Name), nil
	}
	if !sysconf.Exists(env.View(), i.Path) {
		return states.Plan{}, host.Missing("Alternative for %s not installed: %s does not exist", i.Name, path)
	}
	if !sysconf.Exists(env.View(), i.Link.Dir()) {
		return states.Plan{}, host.Missing("Alternative for %s not installed: %s does not exist", i.Name, i.Link.Dir())
	}
	change := group.Install(i.Link, alternatives.Choice{Path: path, Priority: i.Priority})
	done := fmt.Sprintf("Alternative for %s set to path %s with priority %d", i.Name, path, i.Priority)
	if change.After.Current != path {
		done = fmt.Sprintf("Alternative %s for %s registered with priority %d and not set to default", path, i.Name, i.Priority)
	}
	pending := fmt.Sprintf("Alternative will be set for %s to %s with priority %d", i.Name, path, i.Priority)
	changes := step.Change("name", i.Name).With("link", value.Str(i.Link)).With("path", value.Str(path)).With("priority", value.Int(i.Priority))
	return step.Plan(pending, done, changes, running(change)), nil
}

type Remove struct{ alternatives.Chosen }

func (r Remove) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	group, err := alternatives.Read(env.View(), r.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if !group.Has(string(r.Path)) {
		return states.Unchanged("Alternative %s for %s is already absent", r.Path, r.Name), nil
	}
	change := group.Remove(string(r.Path))
	subject := "Alternative for " + r.Name
	done := subject + " removed"
	if change.After.Current != "" {
		done += ". Falling back to path " + change.After.Current
	}
	return step.Plan(subject+" will be removed", done, step.Change("path", change.After.Current), running(change)), nil
}

type Set struct{ alternatives.Chosen }

func (s Set) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	path := string(s.Path)
	subject := "Alternative for " + s.Name
	group, err := alternatives.Read(env.View(), s.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if group.Current == path {
		return states.Unchanged("%s already set to %s", subject, path), nil
	}
	if !group.Has(path) {
		return states.Plan{}, host.Missing("Alternative %s for %s doesn't exist", path, s.Name)
	}
	return step.Plan(subject+" will be set to path "+path, subject+" set to path "+path, step.Change("path", path), running(group.Set(path))), nil
}

type Auto struct{ alternatives.Named }

func (a Auto) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	group, err := alternatives.Read(env.View(), a.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if group.Choices == nil {
		return states.Plan{}, host.Missing("Alternative for %s doesn't exist", a.Name)
	}
	if !group.Manual {
		return states.Unchanged("%s already in auto mode", a.Name), nil
	}
	change := group.Auto()
	return step.Plan(a.Name+" will be put in auto mode", a.Name+" put in auto mode", step.Change("result", change.After.Current), running(change)), nil
}
