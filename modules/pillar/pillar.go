// Package pillar is the execution functions that read a node's pillar.
package pillar

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/grains"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Get]("pillar.get", "Returns the value at a path such as a:b:c."),
		modules.Define[Get]("pillar.fetch", "The same as pillar.get."),
		modules.Define[Items]("pillar.items", "Returns the whole pillar, or the named keys."),
		modules.Define[Items]("pillar.data", "The same as pillar.items."),
		modules.Define[Item]("pillar.item", "Returns the named keys."),
		modules.Define[Raw]("pillar.raw", "Returns the pillar, or one top-level key of it."),
		modules.Define[Keys]("pillar.keys", "Returns the keys of the mapping at a path."),
		modules.Define[Ls]("pillar.ls", "Returns the top-level keys."),
		modules.Define[FilterBy]("pillar.filter_by", "Picks the entry of a table whose key matches a pillar value."),
		modules.Define[FileExists]("pillar.file_exists", "Reports whether the pillar roots hold a file."),
	}
}

type Get struct {
	Key              string           `salt:"key,required" doc:"The path."`
	Default          value.Value      `salt:"default" doc:"The answer if the path leads nowhere; by default empty text."`
	Merge            bool             `salt:"merge" doc:"Merge the value over a default that is a mapping or a list."`
	MergeNestedLists *bool            `salt:"merge_nested_lists" doc:"Join the lists inside merged mappings; by default as pillar_merge_lists says."`
	Delimiter        string           `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
	_                args.Unsupported `salt:"pillarenv|saltenv"`
	// gosalt masks only what it prints, so a function always has the real value.
	_ args.Inert `salt:"unmask"`
}

func (g *Get) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found := value.Lookup(env.Pillar, g.Key, g.Delimiter)
	switch {
	case found == nil && g.Default != nil:
		return g.Default, nil
	case found == nil && env.Config.PillarRaiseOnMissing:
		return nil, fmt.Errorf("the pillar has no key %s", g.Key)
	case found == nil:
		return value.Str(""), nil
	case g.Merge:
		return g.overDefault(found, env.Config.PillarMergeLists), nil
	}
	return found, nil
}

func (g *Get) overDefault(found value.Value, mergeLists bool) value.Value {
	if value.OrNone(g.Default).Type() != found.Type() {
		return found
	}
	if g.MergeNestedLists != nil {
		mergeLists = *g.MergeNestedLists
	}
	_, isList := found.(*value.List)
	merged := value.NewDict().With("", value.DeepCopy(g.Default))
	value.Update(merged, value.NewDict().With("", found), mergeLists || isList)
	return merged.Field("")
}

type Items struct {
	Keys      []string         `salt:"keys,rest" doc:"The paths to return; by default everything."`
	Default   value.Value      `salt:"default" doc:"The value of a path that leads nowhere."`
	Delimiter string           `salt:"delimiter" default:":" doc:"What separates the keys of a path."`
	Override  *value.Dict      `salt:"pillar" doc:"Values to merge over the pillar."`
	_         args.Unsupported `salt:"pillarenv|saltenv|pillar_enc"`
	_         args.Inert       `salt:"unmask"`
}

func (i *Items) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	data := env.Pillar
	if i.Override != nil {
		data = value.DeepCopy(data)
		value.Update(data, i.Override, env.Config.PillarMergeLists)
	}
	if len(i.Keys) == 0 {
		return data, nil
	}
	return grains.Pick(data, i.Keys, i.Delimiter, i.Default), nil
}

type Item struct{ Items }

func (i *Item) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if len(i.Keys) == 0 {
		return value.NewDict(), nil
	}
	return i.Items.Call(ctx, env, h)
}

type Raw struct {
	Key string     `salt:"key" doc:"A top-level key."`
	_   args.Inert `salt:"unmask"`
}

func (r *Raw) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if r.Key == "" {
		return env.Pillar, nil
	}
	if found := env.Pillar.Field(r.Key); found != nil {
		return found, nil
	}
	return value.NewDict(), nil
}

type Ls struct{ Items }

func (l *Ls) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	data, err := l.Items.Call(ctx, env, h)
	if err != nil {
		return nil, err
	}
	keys, err := value.Items(data)
	return value.NewList(keys...), err
}

type Keys struct {
	Key       string     `salt:"key" doc:"The path; by default the top."`
	Delimiter string     `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
	_         args.Inert `salt:"unmask"`
}

func (k *Keys) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found, ok := env.Pillar, true
	if k.Key != "" {
		found, ok = value.Lookup(env.Pillar, k.Key, k.Delimiter).(*value.Dict)
	}
	if !ok {
		return nil, fmt.Errorf("the pillar has no mapping at %s", k.Key)
	}
	keys, err := value.Items(found)
	return value.NewList(keys...), err
}

type FilterBy struct {
	Table  *value.Dict `salt:"lookup_dict,required" doc:"The table, whose keys may be globs."`
	Pillar string      `salt:"pillar,required" doc:"The path of the value to look up."`
	grains.Choice
}

func (f *FilterBy) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return f.Choose(f.Table, value.Lookup(env.Pillar, f.Pillar, ":"))
}

type FileExists struct {
	Path    string `salt:"path,required" doc:"A path relative to the pillar roots."`
	Saltenv string `salt:"saltenv" doc:"The environment to look in; by default all."`
}

func (f *FileExists) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	environments := []string{f.Saltenv}
	if f.Saltenv == "" {
		environments = env.PillarFiles.Envs()
	}
	for _, environment := range environments {
		_, err := env.PillarFiles.Find(environment, f.Path)
		if err == nil {
			return value.Bool(true), nil
		}
		if !errors.Is(err, fileroots.ErrNotFound) {
			return nil, err
		}
	}
	return value.Bool(false), nil
}
