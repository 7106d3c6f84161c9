// Package grains is the execution functions that read a node's facts, and keep static ones.
package grains

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Get]("grains.get", "Returns the grain at a path such as a:b."),
		modules.Define[Get]("grains.fetch", "The same as grains.get."),
		modules.Define[Items]("grains.items", "Returns all grains."),
		modules.Define[Item]("grains.item", "Returns the named grains."),
		modules.Define[Names]("grains.ls", "Returns the names of all grains."),
		modules.Define[HasValue]("grains.has_value", "Reports whether a grain is set."),
		modules.Define[FilterBy]("grains.filter_by", "Picks the entry of a table whose key matches a grain."),
		modules.Define[Equals]("grains.equals", "Reports whether a grain reads the same as a value."),
		modules.Define[SetValue]("grains.setval", "Keeps a top-level grain in the grains file."),
		modules.Define[SetValues]("grains.setvals", "Keeps several top-level grains in the grains file."),
		modules.Define[Set]("grains.set", "Keeps a value at a path in the grains file."),
		modules.Define[DeleteValue]("grains.delval", "Sets the grain at a path to None."),
		modules.Define[DeleteKey]("grains.delkey", "Removes the grain at a path."),
		modules.Define[Append]("grains.append", "Adds to a grain that is a list."),
		modules.Define[Remove]("grains.remove", "Takes an item out of a grain that is a list."),
	}
}

type Get struct {
	Key       string      `salt:"key,required" doc:"The path."`
	Default   value.Value `salt:"default" doc:"The answer if the path leads nowhere; by default empty text."`
	Delimiter string      `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
	_         args.Inert  `salt:"ordered"`
}

func (g *Get) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return cmp.Or[value.Value](value.Lookup(env.Grains, g.Key, g.Delimiter), g.Default, value.Str("")), nil
}

type Items struct {
	_ args.Unsupported `salt:"sanitize"`
}

func (*Items) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return env.Grains, nil
}

type Item struct {
	Keys      []string         `salt:"keys,rest" doc:"The paths to return."`
	Default   value.Value      `salt:"default" doc:"The value of a path that leads nowhere."`
	Delimiter string           `salt:"delimiter" default:":" doc:"What separates the keys of a path."`
	_         args.Unsupported `salt:"sanitize"`
}

func (i *Item) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return Pick(env.Grains, i.Keys, i.Delimiter, i.Default), nil
}

// Pick returns each path with its value, or else the fallback, or else empty text.
func Pick(data *value.Dict, paths []string, delimiter string, fallback value.Value) *value.Dict {
	picked := value.NewDict()
	for _, path := range paths {
		picked.With(path, cmp.Or[value.Value](value.Lookup(data, path, delimiter), fallback, value.Str("")))
	}
	return picked
}

type Names struct{}

func (*Names) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return value.Strings(slices.Sorted(env.Grains.Names())), nil
}

type HasValue struct {
	Key string `salt:"key,required" doc:"The path."`
}

func (h *HasValue) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return value.Bool(value.Lookup(env.Grains, h.Key, ":") != nil), nil
}

type Equals struct {
	Key   string      `salt:"key,required" doc:"The path."`
	Value value.Value `salt:"value,required" doc:"What to compare with, as text."`
}

func (e *Equals) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found := cmp.Or[value.Value](value.Lookup(env.Grains, e.Key, ":"), value.Str(""))
	return value.Bool(value.Text(found) == value.Text(e.Value)), nil
}

type FilterBy struct {
	Table *value.Dict `salt:"lookup_dict,required" doc:"The table, whose keys may be globs."`
	Grain string      `salt:"grain" default:"os_family" doc:"The path of the grain to look up."`
	Choice
}

func (f *FilterBy) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return f.Choose(f.Table, value.Lookup(env.Grains, f.Grain, ":"))
}

// Choice is what the filter_by functions share.
type Choice struct {
	Merge   value.Value `salt:"merge" doc:"A mapping to merge over the entry."`
	Default value.Value `salt:"default" default:"default" doc:"The key of the entry to take if none matches."`
	Base    value.Value `salt:"base" doc:"The key of an entry that the chosen one is merged over."`
}

// Choose returns the entry for wanted, or for the first of its items that has one. As in Salt, merging
// changes the table's own entry, which some formulas rely on.
func (c Choice) Choose(table *value.Dict, wanted value.Value) (value.Value, error) {
	chosen := firstMatch(table, wanted)
	if value.IsNone(chosen) {
		chosen = table.Get(c.Default)
	}
	if base := table.Get(value.OrNone(c.Base)); value.Truth(c.Base) && base != nil {
		if mapping, ok := base.(*value.Dict); ok || value.IsNone(chosen) {
			if value.IsNone(chosen) {
				chosen = base
			} else {
				chosen = updated(value.DeepCopy(mapping), chosen)
				if chosen == nil {
					return nil, errors.New("the base is a mapping, so the chosen entry must be one too")
				}
			}
		}
	}
	if !value.Truth(c.Merge) {
		return chosen, nil
	}
	if value.IsNone(chosen) {
		chosen = value.NewDict()
	}
	chosen = updated(chosen, value.DeepCopy(c.Merge))
	if chosen == nil {
		return nil, errors.New("merge and the chosen entry must both be mappings")
	}
	return chosen, nil
}

// updated returns nil unless both are mappings.
func updated(base, update value.Value) value.Value {
	dest, isDest := base.(*value.Dict)
	source, isSource := update.(*value.Dict)
	if !isDest || !isSource {
		return nil
	}
	value.Update(dest, source, false)
	return dest
}

func firstMatch(table *value.Dict, wanted value.Value) value.Value {
	candidates := []value.Value{wanted}
	if list, ok := wanted.(*value.List); ok {
		candidates = list.Items
	} else if wanted == nil {
		return nil
	}
	for _, candidate := range candidates {
		for key, entry := range table.All() {
			// A key such as "GP107 [GeForce]" would not match itself as a glob.
			if value.Text(key) == value.Text(candidate) || pattern.Glob(value.Text(key), value.Text(candidate)) {
				if !value.IsNone(entry) {
					return entry
				}
				break
			}
		}
	}
	return nil
}
