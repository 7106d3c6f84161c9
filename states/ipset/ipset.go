// Package ipset holds the states that keep the kernel's IP sets and their entries.
package ipset

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/ipset"
	"gosalt/states"
	"gosalt/states/kit/goal"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[SetPresent]("ipset.set_present", "Creates a set."),
		states.Define[SetAbsent]("ipset.set_absent", "Removes a set."),
		states.Define[Present]("ipset.present", "Adds entries to a set."),
		states.Define[Absent]("ipset.absent", "Removes entries from a set."),
		states.Define[Flush]("ipset.flush", "Empties a set."),
	}
}

type SetPresent struct{ ipset.Spec }

func (s SetPresent) Goal() states.Goal {
	return goal.Present[ipset.Set]{
		Kind: ipset.Sets(),
		Name: string(s.Name),
		Want: func(_ context.Context, _ *minion.Env, old *ipset.Set) (ipset.Set, error) {
			if old != nil {
				return *old, nil
			}
			return s.Empty(), nil
		},
		Put: func(ctx context.Context, h host.Host, _ *ipset.Set, _ ipset.Set) error { return s.Create(ctx, h) },
	}
}

func (s SetPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	old, err := ipset.Sets().Find(ctx, env.Env, string(s.Name))
	switch {
	case err != nil:
		return states.Plan{}, err
	case old == nil:
		return s.Goal().Plan(ctx, env)
	}
	plan := states.Unchanged("The IP set %s is already present", s.Name)
	if old.Type != s.Type {
		return step.Warn(plan, fmt.Sprintf("The set is a %s, and keeps that type until it is removed", old.Type)), nil
	}
	return plan, nil
}

type SetAbsent struct {
	Name ipset.Name `salt:"name,required" doc:"The set."`
	ipset.AnyFamily
}

func (s SetAbsent) Goal() states.Goal {
	return goal.Absent[ipset.Set]{Kind: ipset.Sets(), Name: string(s.Name), Delete: s.Name.Destroy}
}

func (s SetAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return s.Goal().Plan(ctx, env)
}

type Present struct {
	Name    string        `salt:"name,required" doc:"Any name."`
	Entries []ipset.Entry `salt:"entry|entries,required" doc:"An entry, such as 192.0.2.0/24, or a list. Options may follow each."`
	Set     ipset.Name    `salt:"set_name,required" doc:"The set."`
	ipset.AnyFamily
	ipset.Extras
}

func (p Present) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edit, err := p.Set.Edit(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	for _, entry := range p.Entries {
		if err := edit.Add(ctx, entry, p.Extras); err != nil {
			return states.Plan{}, err
		}
	}
	return plan(edit, p.Set, "added", edit.Added), nil
}

type Absent struct{ Present }

func (a Absent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	set, err := ipset.Sets().Find(ctx, env.Env, string(a.Set))
	if err != nil {
		return states.Plan{}, err
	}
	if set == nil {
		return states.Unchanged("There is no IP set %s", a.Set), nil
	}
	edit := ipset.NewEdit(env.Env, a.Set, *set)
	for _, entry := range a.Entries {
		if err := edit.Delete(ctx, entry); err != nil {
			return states.Plan{}, err
		}
	}
	return plan(edit, a.Set, "removed", edit.Removed), nil
}

type Flush SetAbsent

func (f Flush) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	edit, err := f.Name.Edit(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	edit.Flush()
	return plan(edit, f.Name, "removed", edit.Removed), nil
}

func plan(edit *ipset.Edit, set ipset.Name, done string, entries []string) states.Plan {
	if len(entries) == 0 {
		return states.Unchanged("The IP set %s needs no change", set)
	}
	changes := value.NewDict().With(done, value.Strings(entries))
	subject := "The IP set " + string(set)
	return step.Plan(subject+" would change", subject+" has changed", changes, edit.Run)
}
