package statefn

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/value"
)

func requests(env *minion.Env) journal.Table { return journal.Open(env.Config.StateDir()).Requests() }

type request struct {
	selection
	Name      string      `salt:"name" default:"default" doc:"The request's name."`
	Arguments *value.Dict `salt:"kwargs,extra" doc:"The other arguments of state.apply."`
}

func (r *request) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	mods := value.Strings(r.Mods)
	preview, err := env.Call(ctx, h, "state.test", value.Args{Positional: []value.Value{mods}, Keywords: r.Arguments})
	if err != nil {
		return nil, err
	}
	entry := value.NewDict().With("test_run", preview).With("mods", mods).With("kwargs", r.Arguments.Copy())
	if err := requests(env).Set(h, r.Name, entry); err != nil {
		return nil, err
	}
	return preview, nil
}

type checkRequest struct {
	Name string `salt:"name" doc:"The one request to return."`
}

func (c *checkRequest) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	all, err := requests(env).Load(h)
	if err != nil || c.Name == "" {
		return all, err
	}
	return all.Field(c.Name), nil
}

type clearRequest struct {
	Name string `salt:"name" doc:"The one request to drop."`
}

func (c *clearRequest) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	all, err := requests(env).Load(h)
	if err != nil {
		return nil, err
	}
	for name := range all.Names() {
		if c.Name != "" && c.Name != name {
			continue
		}
		if err := requests(env).Set(h, name, nil); err != nil {
			return nil, err
		}
	}
	return value.Bool(c.Name == "" || all.Field(c.Name) != nil), nil
}

type runRequest struct {
	Name      string      `salt:"name" default:"default" doc:"The request's name."`
	Arguments *value.Dict `salt:"kwargs,extra" doc:"Arguments of state.apply that replace the request's."`
}

func (r *runRequest) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	all, err := requests(env).Load(h)
	if err != nil {
		return nil, err
	}
	entry, found := all.Field(r.Name).(*value.Dict)
	if !found {
		return value.NewDict(), nil
	}
	kept, _ := entry.Field("kwargs").(*value.Dict)
	arguments := kept.Copy().With("mods", entry.Field("mods"))
	value.Update(arguments, r.Arguments, false)
	result, err := env.Call(ctx, h, "state.apply", value.Args{Keywords: arguments})
	if err != nil || value.Truth(arguments.Field("test")) {
		return result, err
	}
	if err := requests(env).Set(h, r.Name, nil); err != nil {
		return nil, err
	}
	return result, nil
}
