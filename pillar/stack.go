package pillar

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/render"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// stack is PillarStack: each of its files lists YAML templates, which see what those before them have set.
type stack struct {
	Files []string `salt:"files,rest"`
	// Choices maps a key such as grains:os to the further files for each of its values.
	Choices *value.Dict `salt:"choices,extra"`

	sources *Sources
}

func (s *stack) Paths() (paths []string) {
	files := slices.Clone(s.Files)
	for _, choice := range s.Choices.Entries() {
		table, _ := choice.Value.(*value.Dict)
		for _, listed := range table.All() {
			var more []string
			_ = args.Decode(&more, listed) // Read reports it
			files = append(files, more...)
		}
	}
	for _, file := range files {
		folder := path.Dir(s.sources.Config.Beside(file))
		folders, _ := afero.Glob(s.sources.Fs, strings.ReplaceAll(folder, fileroots.AnyEnv, "*"))
		paths = append(append(paths, folder), folders...)
	}
	return paths
}

func (s *stack) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	pillarenv := cmp.Or(pillarenvOf(env), env.Config.Saltenv, "base")
	chosen, err := s.chosen(env, pillarenv)
	if err != nil {
		return Pillar{}, err
	}
	read := Pillar{Data: value.NewDict()}
	for _, written := range slices.Concat(s.Files, chosen) {
		file := s.sources.Config.Beside(strings.ReplaceAll(written, fileroots.AnyEnv, pillarenv))
		_, err := s.sources.Fs.Stat(file)
		if errors.Is(err, fs.ErrNotExist) {
			warning := diag.Errorf(diag.Pos{}, "the stack %s is not found, and is skipped", file)
			read.Warnings = append(read.Warnings, warning)
			continue
		}
		if err != nil {
			return Pillar{}, err
		}
		if read.Data, err = newStackReader(s.sources.Fs, env, file).read(ctx, read.Data); err != nil {
			return Pillar{}, err
		}
	}
	return read, nil
}

func (s *stack) chosen(env *minion.Env, pillarenv string) ([]string, error) {
	holders := map[string]*value.Dict{"pillar": env.Pillar, "grains": env.Grains, "opts": env.Config.Opts}
	var files []string
	for _, choice := range s.Choices.Entries() {
		holder, key, _ := strings.Cut(value.Text(choice.Key), ":")
		table, isTable := choice.Value.(*value.Dict)
		if holders[holder] == nil || key == "" || !isTable {
			return nil, diag.Errorf(choice.Pos, "expected pillar:KEY, grains:KEY or opts:KEY, with files by value")
		}
		found := value.OrNone(value.Lookup(holders[holder], key, ":"))
		for _, row := range table.Entries() {
			if row.Key == value.Str(fileroots.AnyEnv) {
				row.Key = value.Str(pillarenv)
			}
			var more []string
			if err := args.Decode(&more, row.Value); err != nil {
				return nil, diag.At(row.Pos, err)
			}
			if value.Equal(row.Key, found) {
				files = append(files, more...)
			}
		}
	}
	return files, nil
}

// stackReader reads one file of a stack, and the templates that it lists.
type stackReader struct {
	fsys afero.Fs
	env  *minion.Env
	file string
}

func newStackReader(fsys afero.Fs, env *minion.Env, file string) stackReader {
	own, settings := *env, *env.Config
	// PillarStack has a Jinja of its own, with the defaults.
	settings.AllowUndefined = true
	settings.JinjaEnv = nil
	settings.TrimBlocks = false
	settings.LstripBlocks = false
	own.Config = &settings
	own.Files = FileAt(fsys, file).Roots
	return stackReader{fsys: fsys, env: &own, file: file}
}

func (r stackReader) read(ctx context.Context, data *value.Dict) (*value.Dict, error) {
	listing, err := r.render(ctx, r.file, data)
	if err != nil {
		return nil, err
	}
	files, err := r.listed(listing)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := r.render(ctx, file, data)
		if err != nil {
			return nil, err
		}
		parsed, err := pyyaml.Load(text, pyyaml.Salt)
		if err != nil {
			return nil, err
		}
		layer, isMapping := parsed.(*value.Dict)
		if !isMapping {
			continue // such a file may be there for its macros
		}
		// Aliases share their data, and merging changes it.
		if data, err = stackMappings(data, value.DeepCopy(layer)); err != nil {
			return nil, diag.At(text.At(1), err)
		}
	}
	return data, nil
}

// listed expands the globs of a listing, which is a YAML list or has one to a line.
func (r stackReader) listed(listing *diag.Source) ([]string, error) {
	globs := strings.Split(listing.Text, "\n")
	parsed, _ := pyyaml.Load(listing, pyyaml.Salt)
	if list, ok := parsed.(*value.List); ok {
		globs = value.Texts(list.Items)
	}
	var files []string
	for _, glob := range globs {
		glob = strings.TrimSpace(glob)
		if glob == "" || glob[0] == '#' {
			continue
		}
		if !path.IsAbs(glob) {
			glob = path.Join(path.Dir(r.file), glob)
		}
		matches, err := afero.Glob(r.fsys, strings.ReplaceAll(glob, "[!", "[^"))
		if err != nil {
			return nil, diag.Errorf(diag.Pos{Source: listing}, "%s: %w", glob, err)
		}
		hidden := strings.Count("/"+glob, "/.")
		matches = slices.DeleteFunc(matches, func(match string) bool { return strings.Count("/"+match, "/.") > hidden })
		files = append(files, slices.Sorted(slices.Values(matches))...)
	}
	return files, nil
}

func (r stackReader) render(ctx context.Context, file string, data *value.Dict) (*diag.Source, error) {
	relative, err := filepath.Rel(path.Dir(r.file), file)
	if err != nil || !filepath.IsLocal(relative) {
		return nil, diag.Errorf(diag.Pos{}, "%s lies outside the directory of %s", file, r.file)
	}
	source, err := diag.ReadSource(r.fsys, file, file)
	if err != nil {
		return nil, err
	}
	settings := r.env.Config
	helpers := value.NewDict().With("traverse", &value.Func{Name: "traverse", Run: traverse}).
		With("cfg_path", value.Str(r.file))
	variables := value.NewDict().With("stack", data).With("minion_id", value.Str(settings.ID)).
		With("ymlpath", value.Str(file)).With("pillarenv", value.OrNone(settings.Opts.Field("pillarenv"))).
		With("__opts__", settings.Opts).With("__grains__", r.env.Grains).
		With("__salt__", render.Functions(ctx, r.env, source)).With("__stack__", helpers)
	return r.env.Renderer.Text(ctx, r.env, minion.Template{Source: source, Pipeline: "jinja", Variables: variables})
}

func traverse(given value.Args) (value.Value, error) {
	var call struct {
		Data      value.Value `salt:"data,required"`
		Key       string      `salt:"key,required"`
		Default   value.Value `salt:"default"`
		Delimiter string      `salt:"delimiter" default:":"`
	}
	if err := args.Bind(&call, given); err != nil {
		return nil, err
	}
	return value.OrNone(cmp.Or(value.Lookup(call.Data, call.Key, call.Delimiter), call.Default)), nil
}
