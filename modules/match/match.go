// Package match is the execution functions that test this node against a target.
package match

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/target"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	byName := func(kind, doc string) modules.Definition {
		return modules.Definition{Name: "match." + kind, Doc: doc, New: func() modules.Function { return &ByName{kind: kind} }}
	}
	byData := func(kind, doc string) modules.Definition {
		return modules.Definition{Name: "match." + kind, Doc: doc, New: func() modules.Function { return &ByData{kind: kind} }}
	}
	return []modules.Definition{
		byName("glob", "Reports whether the node's name fits a glob."),
		byName("pcre", "Reports whether the node's name fits a regular expression."),
		byName("list", "Reports whether the node's name is in a list."),
		byName("compound", "Reports whether the node fits a compound target."),
		byName("ipcidr", "Reports whether the node has an address, or one in a network."),
		byData("grain", "Reports whether a grain fits a glob, as in os:Deb*."),
		byData("grain_pcre", "Reports whether a grain fits a regular expression."),
		byData("pillar", "Reports whether a pillar value fits a glob."),
		byData("pillar_pcre", "Reports whether a pillar value fits a regular expression."),
		modules.Define[FilterBy]("match.filter_by", "Picks the first entry of a table whose key is a target that the node fits."),
		modules.Define[SearchBy]("match.search_by", "Returns the keys of a table that list a target that the node fits."),
		modules.Define[IfElse]("match.ifelse", "Takes targets and values in turn, and returns the value of the first that the node fits, or else the last argument."),
	}
}

func node(env *minion.Env, id string) target.Node {
	return target.Node{ID: cmp.Or(id, env.Config.ID), Grains: env.Grains, Pillar: env.Pillar, Nodegroups: env.Config.Nodegroups}
}

// ByName is the functions that can ask about another name.
type ByName struct {
	Target []string `salt:"tgt,required" doc:"The target."`
	ID     string   `salt:"minion_id" doc:"A name to use in place of the node's."`

	kind string
}

func (b *ByName) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	separator := " "
	if b.kind == "list" {
		separator = ","
	}
	fits, err := node(env, b.ID).Matches(b.kind, strings.Join(b.Target, separator))
	return value.Bool(fits), err
}

// ByData is the functions that ask about grains or pillar.
type ByData struct {
	Target    string `salt:"tgt,required" doc:"The path, then the pattern."`
	Delimiter string `salt:"delimiter" default:":" doc:"What separates the keys and the pattern."`

	kind string
}

func (b *ByData) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if b.Delimiter == "" {
		return nil, errors.New("the delimiter cannot be empty")
	}
	fits, err := node(env, "").MatchesBy(b.kind, b.Target, b.Delimiter)
	return value.Bool(fits), err
}

// Matcher says how the targets of a table are read.
type Matcher struct {
	Kind string `salt:"tgt_type" default:"compound" doc:"The kind of target."`
	ID   string `salt:"minion_id" doc:"A name to use in place of the node's."`
}

func (m Matcher) fits(env *minion.Env, expression value.Value) (bool, error) {
	if verdict, ok := expression.(value.Bool); ok {
		return bool(verdict), nil
	}
	return node(env, m.ID).Matches(m.Kind, value.Text(expression))
}

// Choice picks an entry.
type Choice struct {
	Matcher
	Merge      *value.Dict `salt:"merge" doc:"A mapping to merge over the entry that matches."`
	MergeLists bool        `salt:"merge_lists" doc:"Join lists in that merge."`
}

func (c Choice) choose(env *minion.Env, entries []value.Entry, fallback value.Value) (value.Value, error) {
	for _, entry := range entries {
		fits, err := c.fits(env, entry.Key)
		mapping, isMapping := entry.Value.(*value.Dict)
		switch {
		case err != nil:
			return nil, err
		case !fits:
			continue
		case c.Merge.Len() == 0:
			return entry.Value, nil
		case value.IsNone(entry.Value):
			return c.Merge, nil
		case !isMapping:
			return nil, errors.New("with merge, the entry that matches must be a mapping")
		}
		value.Update(mapping, value.DeepCopy(c.Merge), c.MergeLists)
		return mapping, nil
	}
	return fallback, nil
}

type FilterBy struct {
	Table *value.Dict `salt:"lookup,required" doc:"The table."`
	Choice
	Default string `salt:"default" default:"default" doc:"The key of the entry to take if none matches."`
}

func (f *FilterBy) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return f.choose(env, f.Table.Entries(), f.Table.Field(f.Default))
}

type IfElse struct {
	Args []value.Value `salt:"args,rest" doc:"Targets and values in turn, then the value if none fits."`
	Choice
}

func (i *IfElse) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if len(i.Args)%2 == 0 {
		return nil, errors.New("it needs an odd number of arguments")
	}
	entries := make([]value.Entry, len(i.Args)/2)
	for n := range entries {
		entries[n] = value.Entry{Key: i.Args[2*n], Value: i.Args[2*n+1]}
	}
	return i.choose(env, entries, i.Args[len(i.Args)-1])
}

type SearchBy struct {
	Table *value.Dict `salt:"lookup,required" doc:"A list of targets for each key."`
	Matcher
}

func (s *SearchBy) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	keys := value.NewList()
	for key, listed := range s.Table.All() {
		targets, err := value.Items(listed)
		if err != nil {
			return nil, err
		}
		for _, expression := range targets {
			if fits, err := s.fits(env, expression); err != nil {
				return nil, err
			} else if fits {
				keys.Append(key)
			}
		}
	}
	if keys.Len() == 0 {
		return value.None, nil
	}
	return keys, nil
}
