package pillar

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/topfile"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/sops"
	"gosalt/internal/value"
)

// slsLoader renders the pillar files that the top file names.
type slsLoader struct {
	env *minion.Env
	// rendered holds each file's data by environment and name. An entry exists before the file's
	// includes are read, which is what ends a cycle of includes.
	rendered map[[2]string]*value.Dict
	faults   diag.List
	// copied counts the values that includes have copied.
	copied int
}

// maxIncluded bounds those, since each level of includes under a key can double them.
const maxIncluded = 2_000_000

// loadSLS returns the pillar files merged over base. env.Files is the pillar roots, and
// env.Pillar grows with each file.
func loadSLS(ctx context.Context, env *minion.Env, base, override *value.Dict) (*value.Dict, error) {
	config := env.Config
	request := topfile.Request{Envs: env.Files.Envs(), Only: pillarenvOf(env), Strategy: topfile.Replace}
	if request.Only != "" {
		request.Envs = []string{request.Only}
	} else if config.PillarMergeStrategy == "none" {
		request.Envs = []string{env.Saltenv}
	}
	names, err := topfile.Match(ctx, env, request)
	loader := &slsLoader{env: env, rendered: map[[2]string]*value.Dict{}}
	loader.faults.Add(err)
	sortByEnv(names, config.EnvOrder)
	for _, name := range names {
		for _, match := range loader.expand(name) {
			data := loader.load(ctx, match, nil)
			base = loader.merge(base, data)
			// Later files read a copy, so that a template which changes it does not change the result.
			env.Pillar = loader.merge(loader.merge(env.Pillar, data), override)
		}
	}
	return base, loader.faults.Err()
}

// pillarenvOf returns the only environment to take pillar from, or "".
func pillarenvOf(env *minion.Env) string {
	if env.Config.Pillarenv == "" && env.Config.PillarenvFromSaltenv {
		return env.Config.Saltenv
	}
	return env.Config.Pillarenv
}

// sortByEnv puts the environments of env_order first, so that of those the last wins.
func sortByEnv(names []topfile.Name, order []string) {
	rank := func(name topfile.Name) int {
		if i := slices.Index(order, name.Env); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(names, func(a, b topfile.Name) int { return rank(a) - rank(b) })
}

func (l *slsLoader) expand(glob topfile.Name) []topfile.Name {
	matches, err := l.env.Files.MatchSLS(glob.Env, glob.SLS)
	l.faults.Add(diag.At(glob.Pos, err))
	names := make([]topfile.Name, len(matches))
	for i, match := range matches {
		names[i] = glob
		names[i].SLS = match
	}
	return names
}

// merge owns base, and leaves update as it is.
func (l *slsLoader) merge(base, update *value.Dict) *value.Dict {
	merged, err := merge(l.env, base, value.DeepCopy(update))
	l.faults.Add(err)
	return merged
}

func (l *slsLoader) load(ctx context.Context, name topfile.Name, defaults *value.Dict) *value.Dict {
	file, err := l.env.Files.FindSLS(name.Env, name.SLS)
	if errors.Is(err, fileroots.ErrNotFound) {
		// As in Salt, a top file may name an environment that this node has no roots for.
		if !name.Optional && slices.Contains(l.env.Files.Envs(), name.Env) {
			known, _ := l.env.Files.SLSNames(name.Env)
			l.faults.Add(diag.Errorf(name.Pos, "there is no pillar SLS '%s' in environment '%s'", name.SLS, name.Env).
				Suggest(name.SLS, slices.Values(known)))
		}
		return nil
	}
	l.faults.Add(diag.At(name.Pos, err))
	if err != nil {
		return nil
	}
	return l.loadFile(ctx, name.Env, name.SLS, file, defaults)
}

func (l *slsLoader) loadFile(ctx context.Context, saltenv, sls string, file *fileroots.File, defaults *value.Dict) *value.Dict {
	data, err := renderFile(ctx, l.env.In(saltenv), file, sls, defaults)
	l.faults.Add(err)
	include := data.Entry(value.Str("include"))
	data.Delete(value.Str("include"))
	key := [2]string{saltenv, sls}
	l.rendered[key] = data
	if include.Key != nil {
		data = l.addIncludes(ctx, topfile.Name{Env: saltenv, SLS: sls}, file.Path, include, data)
		l.rendered[key] = data
	}
	return data
}

func renderFile(ctx context.Context, env *minion.Env, file *fileroots.File, sls string, defaults *value.Dict) (*value.Dict, error) {
	if data, err := readSOPS(ctx, env.Keyring, file); data != nil || err != nil {
		value.MarkOrdered(data)
		return data, err
	}
	rendered, err := env.RenderSLS(ctx, file, sls, defaults)
	data, ok := rendered.(*value.Dict)
	if metadata, _ := data.Field(sops.Key).(*value.Dict); sops.IsEncrypted(metadata.Field("mac")) {
		return nil, diag.Errorf(data.Entry(value.Str(sops.Key)).Pos, "a SOPS file cannot be a template, or a part of one").
			Note("name the file in the top file or in an include")
	}
	if err == nil && !ok && value.Truth(rendered) {
		source, _ := file.Source()
		err = diag.Errorf(source.At(1), "a pillar file must render to a mapping, but this is a %s", rendered.Type())
	}
	value.MarkOrdered(data)
	return data, err
}

// includeOptions may follow the name of an include.
type includeOptions struct {
	Key      string      `salt:"key"`
	Defaults *value.Dict `salt:"defaults"`
}

func (l *slsLoader) addIncludes(ctx context.Context, parent topfile.Name, path string, include value.Entry, own *value.Dict) *value.Dict {
	list, ok := include.Value.(*value.List)
	if !ok {
		l.faults.Addf(include.Pos, "include must be a list")
		return own
	}
	merged := &value.Dict{Ordered: true}
	if l.env.Config.IncludesOverrideSLS {
		merged = l.merge(merged, own)
	}
	for i, item := range list.Items {
		glob := topfile.Name{Env: parent.Env, Pos: list.Pos(i).Or(include.Pos)}
		var options includeOptions
		if pair, ok := item.(*value.Dict); ok && pair.Len() > 0 {
			settings, _ := pair.Entries()[0].Value.(*value.Dict)
			item = pair.Entries()[0].Key
			l.faults.Add(args.Bind(&options, value.Args{Keywords: settings}))
		}
		var err error
		if glob.SLS, err = fileroots.ResolveInclude(value.Text(item), parent.SLS, path); err != nil {
			l.faults.Add(diag.At(glob.Pos, err))
			continue
		}
		for _, name := range l.expand(glob) {
			included := l.included(ctx, name, options)
			if l.copied <= maxIncluded {
				l.copied += count(included, 0)
				if l.copied > maxIncluded {
					l.faults.Addf(glob.Pos, "the pillar's includes hold more than the limit of %d values", maxIncluded)
				}
			}
			if l.copied <= maxIncluded {
				merged = l.merge(merged, included)
			}
		}
	}
	if !l.env.Config.IncludesOverrideSLS {
		merged = l.merge(merged, own)
	}
	return merged
}

func count(data value.Value, depth int) int {
	total := 1
	if mapping, ok := data.(*value.Dict); ok && depth < value.MaxDepth {
		for _, item := range mapping.All() {
			total += count(item, depth+1)
		}
	} else if list, ok := data.(*value.List); ok && depth < value.MaxDepth {
		for _, item := range list.Items {
			total += count(item, depth+1)
		}
	}
	return total
}

func (l *slsLoader) included(ctx context.Context, name topfile.Name, options includeOptions) *value.Dict {
	data, seen := l.rendered[[2]string{name.Env, name.SLS}]
	if !seen {
		data = l.load(ctx, name, options.Defaults)
	}
	if options.Key != "" && data.Len() > 0 {
		return value.Nest(strings.Split(options.Key, ":"), data)
	}
	return data
}
