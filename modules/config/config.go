// Package config is the execution functions that look a setting up in the configuration, grains and pillar.
package config

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/vault"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Get]("config.get", "Returns the value at a path in the settings, or else the grains, or else the pillar."),
		modules.Define[Option]("config.option", "Returns a top-level key of the settings, or else the grains, or else the pillar."),
		modules.Define[Merge]("config.merge", "Returns a top-level key of the settings and the pillar, with their mappings or lists joined."),
		modules.Define[Items]("config.items", "Returns all settings."),
	}
}

// places says where not to look.
type places struct{ noOpts, noGrains, noPillar, noMaster bool }

// layers returns the data to search, the strongest first. Some may be nil.
func (p places) layers(env *minion.Env) []*value.Dict {
	master, _ := env.Pillar.Field("master").(*value.Dict)
	layers := []*value.Dict{env.Config.Opts, env.Grains, env.Pillar, master, defaults()}
	for i, omit := range []bool{p.noOpts, p.noGrains, p.noPillar, p.noMaster} {
		if omit {
			layers[i] = nil
		}
	}
	return layers
}

// defaults holds those of Salt's fallbacks that concern gosalt's functions.
func defaults() *value.Dict {
	return value.NewDict().With("hosts.file", value.Str("/etc/hosts")).With("aliases.file", value.Str("/etc/aliases")).
		With("ca.cert_base_path", value.Str("/etc/pki")).With("test.foo", value.Str("unconfigured"))
}

type Get struct {
	Key        string      `salt:"key,required" doc:"The path."`
	Default    value.Value `salt:"default" doc:"The answer if the path leads nowhere; by default empty text."`
	Delimiter  string      `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
	Merge      string      `salt:"merge" doc:"Merge all places first, by the strategy recurse or overwrite."`
	OmitOpts   bool        `salt:"omit_opts" doc:"Skip the settings."`
	OmitPillar bool        `salt:"omit_pillar" doc:"Skip the pillar."`
	OmitMaster bool        `salt:"omit_master" doc:"Skip the pillar's key master."`
	OmitGrains bool        `salt:"omit_grains" doc:"Skip the grains."`
}

func (g *Get) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	layers := places{g.OmitOpts, g.OmitGrains, g.OmitPillar, g.OmitMaster}.layers(env)
	if g.Merge != "" {
		layers = []*value.Dict{g.merged(layers)}
	}
	for _, layer := range layers {
		found := value.Lookup(layer, g.Key, g.Delimiter)
		if found == nil {
			continue
		}
		// Only the settings have their addresses resolved at any depth, as in Salt.
		if _, isText := found.(value.Str); !isText && layer != env.Config.Opts {
			return found, nil
		}
		resolved, err := env.Resolve(ctx, found)
		if errors.Is(err, vault.ErrMissing) && g.Default != nil {
			return g.Default, nil
		}
		return resolved, err
	}
	return cmp.Or[value.Value](g.Default, value.Str("")), nil
}

// merged joins only the top-level key that is asked for, so that no other grain is computed.
func (g *Get) merged(layers []*value.Dict) *value.Dict {
	top, _, _ := strings.Cut(g.Key, g.Delimiter)
	merged := value.NewDict()
	for _, layer := range slices.Backward(layers) {
		if found := layer.Field(top); found != nil {
			if g.Merge == "overwrite" {
				merged.Clear()
			}
			value.Update(merged, value.NewDict().With(top, value.DeepCopy(found)), false)
		}
	}
	return merged
}

type Option struct {
	Key        string      `salt:"value,required" doc:"The key."`
	Default    value.Value `salt:"default" doc:"The answer if no place has it; by default empty."`
	OmitOpts   bool        `salt:"omit_opts" doc:"Skip the settings."`
	OmitGrains bool        `salt:"omit_grains" doc:"Skip the grains."`
	OmitPillar bool        `salt:"omit_pillar" doc:"Skip the pillar."`
	OmitMaster bool        `salt:"omit_master" doc:"Skip the pillar's key master."`
	OmitAll    bool        `salt:"omit_all" doc:"Skip all four."`
	Wildcard   bool        `salt:"wildcard" doc:"Take the key as a glob, and return a mapping of all that match."`
}

func (o *Option) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	layers := places{o.OmitOpts || o.OmitAll, o.OmitGrains || o.OmitAll, o.OmitPillar || o.OmitAll, o.OmitMaster || o.OmitAll}.layers(env)
	var result value.Value = value.Str("")
	if o.Wildcard {
		result = o.matching(layers)
		if value.Truth(result) {
			return result, nil
		}
	}
	for _, layer := range layers {
		found := layer.Field(o.Key)
		if found != nil && layer == env.Config.Opts {
			return env.Resolve(ctx, found)
		}
		if found != nil {
			return found, nil
		}
	}
	if value.IsNone(o.Default) {
		return result, nil
	}
	return o.Default, nil
}

func (o *Option) matching(layers []*value.Dict) *value.Dict {
	matches := value.NewDict()
	for _, layer := range slices.Backward(layers) {
		for key, item := range layer.All() {
			if pattern.Glob(o.Key, value.Text(key)) {
				matches.Set(key, item)
			}
		}
	}
	return matches
}

type Merge struct {
	Key        string      `salt:"value,required" doc:"The key."`
	Default    value.Value `salt:"default" doc:"The answer if no place has it; by default empty text."`
	OmitOpts   bool        `salt:"omit_opts" doc:"Skip the settings."`
	OmitMaster bool        `salt:"omit_master" doc:"Skip the pillar's key master."`
	OmitPillar bool        `salt:"omit_pillar" doc:"Skip the pillar."`
}

func (m *Merge) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return cmp.Or[value.Value](places{m.OmitOpts, true, m.OmitPillar, m.OmitMaster}.joined(env, m.Key), m.Default, value.Str("")), nil
}

// Merged returns what config.merge finds for a key, or nil.
func Merged(env *minion.Env, key string) value.Value { return places{noGrains: true}.joined(env, key) }

func (p places) joined(env *minion.Env, key string) value.Value {
	layers := p.layers(env)
	layers[2], layers[3] = layers[3], layers[2] // here alone, Salt prefers master to the pillar
	var result value.Value
	for _, layer := range layers {
		switch stronger := result.(type) {
		case nil, value.NoneType:
			result = layer.Field(key)
		case *value.Dict:
			if weaker, ok := layer.Field(key).(*value.Dict); ok {
				result, _ = value.Merge(weaker, stronger, "overwrite", false)
			}
		case *value.List:
			if weaker, ok := layer.Field(key).(*value.List); ok {
				result = value.NewList(slices.Concat(stronger.Items, weaker.Items)...)
			}
		}
	}
	return result
}

type Items struct{}

func (*Items) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return env.Config.Opts, nil
}
