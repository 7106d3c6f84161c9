// Package gem holds the states that keep Ruby's gems, and the servers that they come from.
package gem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/gem"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Installed]("gem.installed", "Installs a gem."),
		states.Define[Removed]("gem.removed", "Removes all versions of a gem."),
		states.Define[SourceAdded]("gem.sources_add", "Adds a server of gems."),
		states.Define[SourceRemoved]("gem.sources_remove", "Removes a server of gems."),
	}
}

type Installed struct {
	Name gem.Name `salt:"name,required" doc:"The gem, or the path of its file."`
	gem.Installation
}

func (i *Installed) Records() record.Shape { return i.Gems().Shape() }

func (i *Installed) Owns() []host.Thing {
	name, _, _ := strings.Cut(string(i.Name), ":")
	if strings.HasPrefix(name, "/") {
		return nil
	}
	return []host.Thing{i.Gems().Thing(name)}
}

func (*Installed) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	found, err := gem.RubyAt(thing.Place).Gems().Find(ctx, env, thing.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return found != nil, err
}

func (i *Installed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	name, version, err := i.Name.Identify(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	requirement := cmp.Or(gem.Requirement(version), i.Requirement)
	old, err := i.Gems().Find(ctx, env.Env, name)
	if err != nil {
		return states.Plan{}, err
	}
	if old != nil && (old.Versions == nil || slices.ContainsFunc(old.Versions, requirement.Allows)) {
		return states.Unchanged("Gem is already installed."), nil
	}
	var outcome gem.Gem
	if lowest := requirement.Lowest(); lowest != "" {
		outcome = *cmp.Or(old, &outcome)
		outcome.Versions = append([]string{lowest}, outcome.Versions...)
	}
	install := func(ctx context.Context, h host.Host) error {
		// A simulation cannot tell which programs come with it, so the command stays an unforeseen one.
		wanted := map[string]*gem.Gem{name: &outcome}
		i.Gems().Keep(ctx, env.Env, h, name, &outcome)
		return i.Gems().Become(ctx, h, wanted, func(ctx context.Context, _ host.Host) error {
			_, err := i.Install(ctx, h, i.Name)
			return err
		})
	}
	pending := fmt.Sprintf("The gem %s would be installed", name)
	return step.Plan(pending, "Gem was successfully installed", step.Change(name, "Installed"), install), nil
}

type Removed struct {
	Name gem.Name `salt:"name,required" doc:"The gem."`
	gem.Ruby
}

func (r *Removed) Validate() error {
	if strings.ContainsAny(string(r.Name), "/:") {
		return errors.New("name must be a gem's bare name")
	}
	return nil
}

func (r *Removed) Removes(thing host.Thing) bool { return thing == r.Gems().Thing(string(r.Name)) }

func (r *Removed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	name := string(r.Name)
	old, err := r.Gems().Find(ctx, env.Env, name)
	switch {
	case err != nil:
		return states.Plan{}, err
	case old == nil:
		return states.Unchanged("Gem is not installed."), nil
	case slices.Equal(old.Versions, []string{old.Default}):
		return states.Unchanged("Only the version that is part of Ruby is left, which cannot be removed."), nil
	}
	var left *gem.Gem
	if old.Default != "" {
		left = &gem.Gem{Versions: []string{old.Default}, Default: old.Default}
	}
	remove := func(ctx context.Context, h host.Host) error {
		r.Gems().Keep(ctx, env.Env, h, name, nil)
		return r.Gems().Become(ctx, h, map[string]*gem.Gem{name: left}, func(ctx context.Context, h host.Host) error {
			if _, err := r.Uninstall(ctx, h, r.Name); err != nil {
				return err
			}
			return r.checkGone(ctx, env.On(h))
		})
	}
	pending := fmt.Sprintf("The gem %s would be removed", name)
	return step.Plan(pending, "Gem was successfully removed.", step.Change(name, "Removed"), remove), nil
}

// checkGone is needed since gem reports success once it has removed any version.
func (r *Removed) checkGone(ctx context.Context, env *minion.Env) error {
	left, err := r.Gems().Find(ctx, env, string(r.Name))
	if left == nil || slices.Equal(left.Versions, []string{left.Default}) {
		return err
	}
	const message = "%s %s is still installed outside GEM_HOME; it may belong to a package of the system"
	return fmt.Errorf(message, r.Name, strings.Join(left.Versions, ", "))
}
