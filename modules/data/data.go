// Package data is the execution functions that keep values on the node from one run to the next.
package data

import (
	"context"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[get]("data.get", "Returns a kept value, or a list of them."),
		modules.Define[hasKey]("data.has_key", "Reports whether a key is kept."),
		modules.Define[items]("data.items", "Returns all that is kept."),
		modules.Define[items]("data.load", "The same as data.items."),
		modules.Define[keys]("data.keys", "Lists the kept keys."),
		modules.Define[values]("data.values", "Lists the kept values."),
		modules.Define[update]("data.update", "Keeps a value under a key."),
		modules.Define[swap]("data.cas", "Replaces a kept value if it is the expected one, and reports whether it was."),
		modules.Define[pop]("data.pop", "Removes a key, and returns its value."),
		modules.Define[dump]("data.dump", "Replaces all that is kept."),
		modules.Define[clearAll]("data.clear", "Removes all that is kept."),
	}
}

func path(env *minion.Env) host.Path { return env.Config.StateDir().Join("data.yml") }

// read calls answer with what is kept.
func read(env *minion.Env, view host.View, answer func(kept *value.Dict) value.Value) (value.Value, error) {
	kept, err := modules.ReadMapping(view, path(env))
	if err != nil {
		return nil, err
	}
	return answer(kept), nil
}

// edit is read, and then keeps the mapping as change has left it.
func edit(env *minion.Env, h host.Host, change func(kept *value.Dict) value.Value) (value.Value, error) {
	kept, err := modules.ReadMapping(h, path(env))
	if err != nil {
		return nil, err
	}
	answer := change(kept)
	if err := save(env, h, kept); err != nil {
		return nil, err
	}
	return answer, nil
}

func save(env *minion.Env, h host.Host, kept *value.Dict) error {
	text, err := pyyaml.Dump(kept, pyyaml.Options{KeepOrder: true})
	if err != nil {
		return err
	}
	if err := journal.MakeDir(h, env.Config.StateDir()); err != nil {
		return err
	}
	return h.PutFile(path(env), host.Bytes(text), host.Attrs{Mode: new(host.Mode(0o600))})
}

type keyed struct {
	Key value.Value `salt:"key,required" doc:"The key."`
}

func (k keyed) name() value.Str { return value.Str(value.Text(k.Key)) }

type get struct {
	keyed
	Default value.Value `salt:"default" doc:"The value of a key that is not kept. Without one, a list leaves such keys out."`
}

func (g get) valueIn(kept *value.Dict, key value.Value) value.Value {
	if found := kept.Field(value.Text(key)); found != nil {
		return found
	}
	return value.OrNone(g.Default)
}

func (g get) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return read(env, h, func(kept *value.Dict) value.Value {
		wanted, isList := g.Key.(*value.List)
		if !isList {
			return g.valueIn(kept, g.Key)
		}
		found := value.NewList()
		for _, key := range wanted.Items {
			if !value.IsNone(g.Default) || kept.Field(value.Text(key)) != nil {
				found.Append(g.valueIn(kept, key))
			}
		}
		return found
	})
}

type hasKey struct{ keyed }

func (k hasKey) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return read(env, h, func(kept *value.Dict) value.Value { return value.Bool(kept.Get(k.name()) != nil) })
}

type items struct{}

func (items) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return read(env, h, func(kept *value.Dict) value.Value { return kept })
}

type keys struct{}

func (keys) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return read(env, h, func(kept *value.Dict) value.Value { return value.Strings(slices.Collect(kept.Names())) })
}

type values struct{}

func (values) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return read(env, h, func(kept *value.Dict) value.Value {
		all := value.NewList()
		for _, item := range kept.All() {
			all.Append(item)
		}
		return all
	})
}

type update struct {
	keyed
	Value value.Value `salt:"value,required" doc:"The value to keep."`
}

func (u update) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return edit(env, h, func(kept *value.Dict) value.Value {
		kept.Set(u.name(), u.Value)
		return value.Bool(true)
	})
}

type swap struct {
	update
	Old value.Value `salt:"old_value,required" doc:"The value that must be there."`
}

func (s swap) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return edit(env, h, func(kept *value.Dict) value.Value {
		found := kept.Get(s.name())
		if found == nil || !value.Equal(found, s.Old) {
			return value.Bool(false)
		}
		kept.Set(s.name(), s.Value)
		return value.Bool(true)
	})
}

type pop struct{ get }

func (p pop) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return edit(env, h, func(kept *value.Dict) value.Value {
		found := p.valueIn(kept, p.Key)
		kept.Delete(p.name())
		return found
	})
}

type dump struct {
	Data mapping `salt:"new_data,required" doc:"The mapping to keep, or text that spells one."`
}

type mapping struct{ *value.Dict }

func (m *mapping) DecodeArg(given value.Value) (err error) {
	if text, isText := given.(value.Str); isText {
		given, err = pyyaml.Load(&diag.Source{Name: "new_data", Text: string(text)}, pyyaml.Reclass)
	}
	if err != nil {
		return err
	}
	return args.Decode(&m.Dict, given)
}

func (d dump) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if err := save(env, h, d.Data.Dict); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type clearAll struct{}

func (clearAll) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if err := h.Remove(path(env)); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}
