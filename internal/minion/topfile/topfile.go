// Package topfile reads the top files of states or pillar, and picks a node's SLS files from them.
package topfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/target"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// Name is an SLS, or a glob of them, to load.
type Name struct {
	Env, SLS string
	// Pos is where it was asked for.
	Pos diag.Pos
	// Optional comes from a pillar top file's ignore_missing.
	Optional bool
}

// Strategy says how the top files of several environments combine.
type Strategy string

// The strategies. Salt's top_file_merging_strategy names the first three; pillar uses Replace.
const (
	// Merge lets base's top file speak for any environment, and any other for its own if base's is silent.
	Merge Strategy = "merge"
	// Same lets each top file speak for its own environment.
	Same Strategy = "same"
	// MergeAll joins all that every top file says.
	MergeAll Strategy = "merge_all"
	// Replace is MergeAll, but a later target replaces an earlier one that is spelt the same.
	Replace Strategy = "replace"
)

// Request says which top files to read.
type Request struct {
	// Envs are those whose top files are read, and Only, if set, is the one whose SLS files count.
	Envs     []string
	Only     string
	Strategy Strategy
}

type reader struct {
	env *minion.Env
	Request
	// sections maps each environment to its targets, in order.
	sections *value.Dict
	faults   diag.List
}

// Match returns the SLS files that the top files in env.Files give this node.
func Match(ctx context.Context, env *minion.Env, request Request) ([]Name, error) {
	r := &reader{env: env, Request: request, sections: value.NewDict()}
	if !slices.Contains([]Strategy{Merge, Same, MergeAll, Replace}, r.Strategy) {
		return nil, fmt.Errorf("top_file_merging_strategy is %q; use merge, same or merge_all", r.Strategy)
	}
	envs := slices.Clone(r.Envs)
	if i := slices.Index(envs, "base"); i > 0 && r.Strategy == Merge {
		envs = slices.Insert(slices.Delete(envs, i, i+1), 0, "base")
	}
	for _, saltenv := range envs {
		r.readEnv(ctx, saltenv)
	}
	return r.match()
}

// MatchData is Match for a top file that is data already.
func MatchData(env *minion.Env, top *value.Dict) ([]Name, error) {
	r := &reader{env: env, sections: value.NewDict()}
	for _, section := range top.Entries() {
		r.addSection(section)
	}
	return r.match()
}

func (r *reader) match() ([]Name, error) {
	var names []Name
	for saltenv, targets := range r.sections.All() {
		if r.Only == "" || value.Text(saltenv) == r.Only {
			names = append(names, r.matchSection(value.Text(saltenv), targets.(*value.Dict))...)
		}
	}
	return Distinct(names), r.faults.Err()
}

// Distinct returns the first mention of each SLS, with each environment's together.
func Distinct(names []Name) []Name {
	var envs []string
	seen := map[[2]string]bool{}
	names = slices.DeleteFunc(names, func(name Name) bool {
		if !slices.Contains(envs, name.Env) {
			envs = append(envs, name.Env)
		}
		key := [2]string{name.Env, name.SLS}
		defer func() { seen[key] = true }()
		return seen[key]
	})
	slices.SortStableFunc(names, func(a, b Name) int { return slices.Index(envs, a.Env) - slices.Index(envs, b.Env) })
	return names
}

func (r *reader) readEnv(ctx context.Context, saltenv string) {
	file, err := r.env.Files.Find(saltenv, r.env.Config.StateTop)
	if errors.Is(err, fileroots.ErrNotFound) && r.Strategy == Same {
		file, err = r.env.Files.Find(r.env.Config.DefaultTop, r.env.Config.StateTop)
	}
	if errors.Is(err, fileroots.ErrNotFound) {
		return
	}
	r.faults.Add(err)
	if err == nil {
		spokenFor := r.sections.Field(saltenv) != nil
		r.readFile(ctx, saltenv, file, spokenFor, map[*fileroots.File]bool{})
	}
}

func (r *reader) readFile(ctx context.Context, saltenv string, file *fileroots.File, spokenFor bool, seen map[*fileroots.File]bool) {
	if seen[file] {
		return
	}
	seen[file] = true
	data, err := r.env.In(saltenv).RenderSLS(ctx, file, "", nil)
	top, ok := data.(*value.Dict)
	r.faults.Add(err)
	if !ok && value.Truth(data) {
		r.faults.Add(fmt.Errorf("%s: a top file must be a mapping of environments", file.Name))
	}
	include := top.Entry(value.Str("include"))
	for _, section := range top.Entries() {
		own := value.Text(section.Key) == saltenv
		switch {
		case section.Key == include.Key:
		case r.Strategy == Same && !own, r.Strategy == Merge && saltenv != "base" && (!own || spokenFor):
		default:
			r.addSection(section)
		}
	}
	globs, _ := value.Items(include.Value)
	for _, glob := range globs {
		names, err := r.env.Files.MatchSLS(saltenv, value.Text(glob))
		r.faults.Add(err)
		for _, name := range names {
			included, err := r.env.Files.FindSLS(saltenv, name)
			r.faults.Add(diag.At(include.Pos, err))
			if err == nil {
				r.readFile(ctx, saltenv, included, spokenFor, seen)
			}
		}
	}
}

func (r *reader) addSection(section value.Entry) {
	targets, ok := section.Value.(*value.Dict)
	if !ok && !value.IsNone(section.Value) {
		r.faults.Addf(section.Pos, "the environment %s must hold a mapping of targets", value.Text(section.Key))
	}
	merged, _ := r.sections.Get(section.Key).(*value.Dict)
	if merged == nil {
		merged = value.NewDict()
		r.sections.Set(section.Key, merged)
	}
	for _, entry := range targets.Entries() {
		if _, isList := entry.Value.(*value.List); !isList {
			entry.Value = value.NewList(entry.Value)
		}
		if old, ok := merged.Get(entry.Key).(*value.List); ok && r.Strategy == MergeAll {
			entry.Value = value.NewList(slices.Concat(old.Items, entry.Value.(*value.List).Items)...)
		}
		merged.Put(entry)
	}
}

// rule is one target with its list.
type rule struct {
	Match         string      `salt:"match" default:"compound"`
	Order         int         `salt:"order"`
	IgnoreMissing bool        `salt:"ignore_missing"`
	Subfilter     *value.Dict `salt:"subfilter"`

	target value.Entry
	names  []Name
}

func (r *reader) matchSection(saltenv string, targets *value.Dict) []Name {
	var rules []rule
	for _, entry := range targets.Entries() {
		rules = append(rules, r.parseRule(saltenv, entry))
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.Order, b.Order) })
	node := target.Node{ID: r.env.Config.ID, Grains: r.env.Grains, Pillar: r.env.Pillar, Nodegroups: r.env.Config.Nodegroups}
	var names []Name
	for _, rule := range rules {
		matched, err := node.Matches(rule.Match, value.Text(rule.target.Key))
		r.faults.Add(diag.At(rule.target.Pos, err))
		if !matched {
			continue
		}
		for _, name := range rule.names {
			name.Optional = rule.IgnoreMissing
			names = append(names, name)
		}
		names = append(names, r.matchSection(saltenv, rule.Subfilter)...)
	}
	return names
}

func (r *reader) parseRule(saltenv string, entry value.Entry) rule {
	parsed := rule{target: entry}
	options := value.NewDict()
	list, ok := entry.Value.(*value.List)
	if !ok {
		list = value.NewList(entry.Value)
	}
	for i, item := range list.Items {
		pos := list.Pos(i).Or(entry.Pos)
		pairs, isMapping := item.(*value.Dict)
		if !isMapping && !value.IsNone(item) {
			parsed.names = append(parsed.names, Name{Env: saltenv, SLS: value.Text(item), Pos: pos})
		}
		for _, pair := range pairs.Entries() {
			if key := value.Text(pair.Key); slices.Contains(r.env.Files.Envs(), key) {
				parsed.names = append(parsed.names, Name{Env: key, SLS: value.Text(pair.Value), Pos: pos})
			} else {
				options.Put(pair)
			}
		}
	}
	r.faults.Add(args.Bind(&parsed, value.Args{Keywords: options}))
	return parsed
}
