// Package defaults is the execution functions that read and merge a formula's default values.
package defaults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Get]("defaults.get", "Returns a value from a formula's defaults.yaml or defaults.json."),
		modules.Define[Merge]("defaults.merge", "Merges one mapping into another."),
		modules.Define[Update]("defaults.update", "Merges each value of a mapping over the same defaults."),
		modules.Define[Copy]("defaults.deepcopy", "Returns a copy that shares nothing with the original."),
	}
}

type Get struct {
	Key     string      `salt:"key,required" doc:"The formula's directory, then the path, as in nginx:server:port."`
	Default value.Value `salt:"default" doc:"The answer if the path leads nowhere; by default empty text."`
}

func (g *Get) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	formula, path, _ := strings.Cut(g.Key, ":")
	data, err := load(env, formula)
	if err != nil || path == "" {
		return data, err
	}
	return cmp.Or[value.Value](value.Lookup(data, path, ":"), g.Default, value.Str("")), nil
}

func load(env *minion.Env, formula string) (value.Value, error) {
	for _, name := range []string{"defaults.yaml", "defaults.json"} {
		file, err := env.Files.Find(env.Saltenv, formula+"/"+name)
		if errors.Is(err, fileroots.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		source, err := file.Source()
		if err != nil {
			return nil, err
		}
		if name == "defaults.json" {
			return pyjson.Load(source)
		}
		return config.ParseMapping(source)
	}
	return value.None, nil
}

// Target says which mapping receives a merge.
type Target struct {
	InPlace     bool `salt:"in_place" default:"true" doc:"Change dest itself, and not a copy."`
	ConvertNone bool `salt:"convert_none" default:"true" doc:"Take None as an empty mapping."`
}

func (t Target) of(dest, other *value.Dict) (*value.Dict, error) {
	switch {
	case dest == nil && t.InPlace:
		return nil, errors.New("dest is None, which cannot be changed in place")
	case (dest == nil || other == nil) && !t.ConvertNone:
		return nil, errors.New("both arguments must be mappings, but one is None")
	case t.InPlace:
		return dest, nil
	}
	return value.DeepCopy(dest), nil
}

type Merge struct {
	Dest       *value.Dict `salt:"dest" doc:"The mapping to merge into."`
	Source     *value.Dict `salt:"src" doc:"The values that win."`
	MergeLists bool        `salt:"merge_lists" doc:"Join lists."`
	Target
}

func (m *Merge) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	merged, err := m.of(m.Dest, m.Source)
	if err != nil {
		return nil, err
	}
	value.Update(merged, m.Source, m.MergeLists)
	return merged, nil
}

type Update struct {
	Dest       *value.Dict `salt:"dest" doc:"A mapping of mappings."`
	Defaults   *value.Dict `salt:"defaults" doc:"What each of them starts from."`
	MergeLists bool        `salt:"merge_lists" default:"true" doc:"Join lists."`
	Target
}

func (u *Update) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	members, err := u.of(u.Dest, u.Defaults)
	if err != nil {
		return nil, err
	}
	for name, member := range members.All() {
		own, isMapping := member.(*value.Dict)
		if !isMapping && (!u.ConvertNone || !value.IsNone(member)) {
			return nil, fmt.Errorf("%s must be a mapping, not a %s", value.Text(name), member.Type())
		}
		merged := value.DeepCopy(u.Defaults)
		value.Update(merged, own, u.MergeLists)
		members.Set(name, merged)
	}
	return members, nil
}

type Copy struct {
	Source value.Value `salt:"source,required" doc:"The value to copy."`
}

func (c *Copy) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.DeepCopy(c.Source), nil
}
