// Package alias holds the states that keep mail aliases.
package alias

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/modules/aliases"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Absent]("alias.absent", "Removes a mail alias, and runs newaliases."),
		states.Define[Present]("alias.present", "Forwards the mail of a local address, and runs newaliases."),
	}
}

type Present struct {
	Name   aliases.Name   `salt:"name,required" doc:"The local address."`
	Target aliases.Target `salt:"target,required" doc:"Where its mail goes, as text or a list."`
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	table, err := aliases.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	table.Set(p.Name, p.Target)
	if !table.Edited() {
		return states.Unchanged("Alias %s already present", p.Name), nil
	}
	pair := fmt.Sprintf("%s -> %s", p.Name, p.Target)
	return commit(table, p.Name, "Alias "+pair+" is set to be added", "Set email alias "+pair), nil
}

type Absent struct {
	Name aliases.Name `salt:"name,required" doc:"The local address."`
}

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	table, err := aliases.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	table.Remove(a.Name)
	if !table.Edited() {
		return states.Unchanged("Alias %s already absent", a.Name), nil
	}
	pending := fmt.Sprintf("Alias %s is set to be removed", a.Name)
	return commit(table, a.Name, pending, "Removed alias "+string(a.Name)), nil
}

func commit(table aliases.Table, name aliases.Name, pending, done string) states.Plan {
	changes := step.Change("alias", string(name))
	return states.Plan{
		Preview: states.Report{Comment: pending, Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			warnings, err := table.Commit(ctx, h)
			if err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: done, Changes: changes, Warnings: warnings}, nil
		},
	}
}
