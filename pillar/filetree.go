package pillar

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// The limits of one node's file tree, which links could make endless.
const (
	maxTreeEntries = 100_000
	maxTreeBytes   = 256 << 20
)

// fileTree makes keys of the folders and files below nodegroups/GROUP and hosts/NODE.
type fileTree struct {
	RootDir        string           `salt:"root_dir,required"`
	FollowDirLinks bool             `salt:"follow_dir_links"`
	_              args.Inert       `salt:"debug"`
	KeepNewline    keepNewline      `salt:"keep_newline"`
	RenderDefault  string           `salt:"render_default"`
	_              args.Unsupported `salt:"renderer_blacklist|renderer_whitelist"`
	Template       bool             `salt:"template"`

	sources *Sources
}

// keepNewline holds the globs of the files that keep their last line break.
type keepNewline struct{ globs []string }

func (k *keepNewline) DecodeArg(given value.Value) error {
	switch given {
	case value.Bool(true):
		k.globs = []string{"*"}
		return nil
	case value.Bool(false):
		return nil
	}
	return args.Decode(&k.globs, given)
}

// covers also tries ./NAME for a file at the top, which is what Salt matches.
func (k keepNewline) covers(relative string) bool {
	return slices.ContainsFunc(k.globs, func(glob string) bool {
		return pattern.Glob(glob, relative) || pattern.Glob(glob, path.Dir(relative)+"/"+path.Base(relative))
	})
}

func (t *fileTree) Paths() (paths []string) {
	for _, pillarenv := range append(t.sources.Roots.Envs(), "") {
		for _, root := range t.roots(pillarenv) {
			paths = append(paths, path.Join(root, "hosts"), path.Join(root, "nodegroups"))
		}
	}
	return paths
}

// roots takes a relative folder to lie in the roots of the pillarenv or, without one, beside the settings.
func (t *fileTree) roots(pillarenv string) (roots []string) {
	if pillarenv == "" || path.IsAbs(t.RootDir) {
		return []string{t.sources.Config.Beside(t.RootDir)}
	}
	for _, root := range t.sources.Roots.Of(pillarenv) {
		roots = append(roots, path.Join(root.Dir, t.RootDir))
	}
	return roots
}

func (t *fileTree) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	reader := &treeReader{fileTree: t, env: env}
	data := value.NewDict()
	found := false
	for _, root := range t.roots(pillarenvOf(env)) {
		_, err := t.sources.Fs.Stat(root)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return Pillar{}, err
		}
		found = true
		if err := reader.addRoot(ctx, data, root); err != nil {
			return Pillar{}, err
		}
	}
	if !found {
		return Pillar{}, fmt.Errorf("there is no directory %s", t.RootDir)
	}
	return Pillar{Data: data}, nil
}

// treeReader reads the tree for one node.
type treeReader struct {
	*fileTree
	env            *minion.Env
	entries, bytes int64
}

func (r *treeReader) addRoot(ctx context.Context, data *value.Dict, root string) error {
	exists := func(folder string) bool {
		_, err := r.sources.Fs.Stat(folder)
		return !errors.Is(err, fs.ErrNotExist)
	}
	groups, err := groupsOf(r.env, func(name string) bool { return exists(path.Join(root, "nodegroups", name)) })
	if err != nil {
		return err
	}
	var folders []string
	for _, group := range slices.Sorted(slices.Values(groups)) {
		folders = append(folders, path.Join(root, "nodegroups", group))
	}
	id := r.env.Config.ID
	if strings.Contains(id, "/") || strings.Trim(id, ".") == "" {
		return fmt.Errorf("the node's name %q cannot be that of a directory", id)
	}
	if own := path.Join(root, "hosts", id); exists(own) {
		folders = append(folders, own)
	}
	for _, folder := range folders {
		members, err := r.folder(ctx, folder, ".")
		if err != nil {
			return err
		}
		value.Update(data, members, false)
	}
	return nil
}

func (r *treeReader) folder(ctx context.Context, top, relative string) (*value.Dict, error) {
	members, err := afero.ReadDir(r.sources.Fs, path.Join(top, relative))
	if err != nil {
		return nil, err
	}
	data := value.NewDict()
	for _, member := range members {
		inner := path.Join(relative, member.Name())
		item, err := r.member(ctx, top, inner, member.Mode()&fs.ModeSymlink != 0)
		if err != nil {
			return nil, err
		}
		place := (&diag.Source{Name: path.Join(top, inner)}).At(0)
		data.Put(value.Entry{Key: value.Str(member.Name()), Value: item, Pos: place})
	}
	return data, nil
}

func (r *treeReader) member(ctx context.Context, top, relative string, isLink bool) (value.Value, error) {
	file := path.Join(top, relative)
	info, err := r.sources.Fs.Stat(file)
	if err != nil {
		return nil, err
	}
	r.entries++
	r.bytes += info.Size()
	switch {
	case r.entries > maxTreeEntries || r.bytes > maxTreeBytes:
		return nil, fmt.Errorf("%s holds more than the limit of %d files or %d MiB",
			top, maxTreeEntries, maxTreeBytes>>20)
	case info.IsDir() && isLink && !r.FollowDirLinks:
		return value.NewDict(), nil
	case info.IsDir():
		return r.folder(ctx, top, relative)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", file)
	}
	content, err := afero.ReadFile(r.sources.Fs, file)
	if err != nil {
		return nil, err
	}
	text := string(content)
	if !r.KeepNewline.covers(relative) {
		text = strings.TrimSuffix(text, "\n")
	}
	switch {
	case !utf8.ValidString(text):
		return value.Bytes(text), nil
	case r.Template:
		template := minion.Template{Source: &diag.Source{Name: file, Text: text}, Pipeline: r.RenderDefault}
		return r.env.Renderer.Data(ctx, r.env, template)
	}
	return value.Str(text), nil
}
