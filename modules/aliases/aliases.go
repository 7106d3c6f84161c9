// Package aliases reads and edits the file of mail aliases.
package aliases

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[GetTarget]("aliases.get_target", "Returns the target of a mail alias, or empty text."),
		modules.Define[HasTarget]("aliases.has_target", "Tells whether a mail alias has exactly this target."),
		modules.Define[ListAliases]("aliases.list_aliases", "Maps each mail alias to its target."),
		modules.Define[RemoveAlias]("aliases.rm_alias", "Removes a mail alias, and runs newaliases."),
		modules.Define[SetTarget]("aliases.set_target", "Sets the target of a mail alias, and runs newaliases."),
	}
}

type ListAliases struct{}

func (ListAliases) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	table, err := Read(env)
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for i, line := range table.Lines {
		if name := line.Entry.name; name != "" && all.Field(name) == nil {
			all.With(name, value.Str(table.targetAt(i)))
		}
	}
	return all, nil
}

type GetTarget struct {
	Alias Name `salt:"alias,required" doc:"The local address."`
}

func (g GetTarget) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	table, err := Read(env)
	if err != nil {
		return nil, err
	}
	return value.Str(table.Target(g.Alias)), nil
}

type HasTarget struct {
	Alias  Name   `salt:"alias,required" doc:"The local address."`
	Target Target `salt:"target,required" doc:"Where its mail goes, as text or a list."`
}

func (t HasTarget) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	table, err := Read(env)
	if err != nil {
		return nil, err
	}
	return value.Bool(table.Target(t.Alias) == t.Target), nil
}

type SetTarget HasTarget

func (s SetTarget) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return edit(ctx, env, h, func(table Table) { table.Set(s.Alias, s.Target) })
}

type RemoveAlias GetTarget

func (r RemoveAlias) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return edit(ctx, env, h, func(table Table) { table.Remove(r.Alias) })
}

func edit(ctx context.Context, env *minion.Env, h host.Host, change func(Table)) (value.Value, error) {
	table, err := Read(env)
	if err != nil {
		return nil, err
	}
	change(table)
	warnings, err := table.Commit(ctx, h)
	if err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		env.Log.Warn(warning)
	}
	return value.Bool(true), nil
}
