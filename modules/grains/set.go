package grains

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type SetValues struct {
	Grains      *value.Dict `salt:"grains,required" doc:"The grains and their values."`
	Destructive bool        `salt:"destructive" doc:"Remove a grain whose value is None."`
	_           args.Inert  `salt:"refresh_pillar"`
}

func (s *SetValues) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	var changes []Change
	for name, item := range s.Grains.All() {
		if s.Destructive && value.IsNone(item) {
			item = nil
		}
		changes = append(changes, Change{Name: value.Text(name), Value: item})
	}
	return s.Grains, Store(env, h, changes...)
}

type SetValue struct {
	Key         string      `salt:"key,required" doc:"The grain."`
	Value       value.Value `salt:"val,required" doc:"Its value."`
	Destructive bool        `salt:"destructive" doc:"Remove the grain if the value is None."`
	_           args.Inert  `salt:"refresh_pillar"`
}

func (s *SetValue) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return (&SetValues{Grains: value.NewDict().With(s.Key, s.Value), Destructive: s.Destructive}).Call(ctx, env, h)
}

type Set struct {
	Key         string      `salt:"key,required" doc:"The path."`
	Value       value.Value `salt:"val" doc:"The value; by default empty text."`
	Force       bool        `salt:"force" doc:"Replace a list or mapping, or put one in the place of a plain value."`
	Destructive bool        `salt:"destructive" doc:"Remove the key if the value is None."`
	Delimiter   string      `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
}

// As in Salt, a refusal is a result and no error.
func (s *Set) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	outcome := func(comment string, changes *value.Dict, ok bool) *value.Dict {
		return value.NewDict().With("comment", value.Str(comment)).With("changes", changes).With("result", value.Bool(ok))
	}
	place, item := Place{env.Grains, s.Key, s.Delimiter}, cmp.Or[value.Value](s.Value, value.Str(""))
	if s.Destructive && value.IsNone(item) {
		item = nil
	}
	if existing := place.Get(); existing == nil && item == nil || existing != nil && item != nil && value.Equal(existing, item) {
		return outcome("Grain is already set", value.NewDict(), true), nil
	}
	change, err := place.Set(item, s.Force)
	if err != nil {
		return outcome(err.Error(), value.NewDict(), false), nil
	}
	return outcome("", change.Dict(), true), Store(env, h, change)
}

type DeleteValue struct {
	Key         string `salt:"key,required" doc:"The path."`
	Destructive bool   `salt:"destructive" doc:"Remove the key too."`
	Force       bool   `salt:"force" doc:"Do so even if it holds a list or mapping."`
}

func (d *DeleteValue) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return (&Set{Key: d.Key, Value: value.None, Force: d.Force, Destructive: d.Destructive, Delimiter: ":"}).Call(ctx, env, h)
}

type DeleteKey struct {
	Key   string `salt:"key,required" doc:"The path."`
	Force bool   `salt:"force" doc:"Do so even if it holds a list or mapping."`
}

func (d *DeleteKey) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return (&DeleteValue{Key: d.Key, Destructive: true, Force: d.Force}).Call(ctx, env, h)
}

type Append struct {
	Key       string      `salt:"key,required" doc:"The path."`
	Value     value.Value `salt:"val,required" doc:"An item, or a list of them."`
	Convert   bool        `salt:"convert" doc:"Turn a plain value into a list first."`
	Delimiter string      `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
}

func (a *Append) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	place := Place{env.Grains, a.Key, a.Delimiter}
	items, err := place.Items(a.Convert)
	if err != nil {
		return nil, err
	}
	lacking := Lacking(items, a.Value)
	if len(lacking) == 0 && place.Get() != nil {
		return value.Str(fmt.Sprintf("The val %s was already in the list %s", value.Text(a.Value), a.Key)), nil
	}
	return storeItems(env, h, place, append(items, lacking...))
}

func storeItems(env *minion.Env, h host.Host, place Place, items []value.Value) (value.Value, error) {
	change, err := place.SetItems(items)
	if err != nil {
		return nil, err
	}
	return change.Dict(), Store(env, h, change)
}

type Remove struct {
	Key       string      `salt:"key,required" doc:"The path."`
	Value     value.Value `salt:"val,required" doc:"The item."`
	Delimiter string      `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
}

func (r *Remove) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	place := Place{env.Grains, r.Key, r.Delimiter}
	items, err := place.Items(false)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(items, func(item value.Value) bool { return value.Equal(item, r.Value) })
	if i < 0 {
		return value.Str(fmt.Sprintf("The val %s was not in the list %s", value.Text(r.Value), r.Key)), nil
	}
	return storeItems(env, h, place, slices.Delete(items, i, i+1))
}
