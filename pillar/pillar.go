// Package pillar gives a node its pillar: Salt's pillar files, with reclass inventories and other sources merged
// over them.
//
// Sources is what a project's nodes share. Its Load renders a node's pillar files through their top file and
// merges each Source over them, with the secrets opened.
package pillar

import (
	"context"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/remotes"
	"gosalt/internal/value"
)

// Sources are the places that pillar comes from. They serve any number of nodes at once.
type Sources struct {
	Roots  *fileroots.Roots
	Models []Model
	// Files are pillar files that every node gets, whatever the top file says.
	Files []File
	// Set is merged as if the node's own file said so or, without a model, over everything.
	Set *value.Dict
	// Given is a pillar that was loaded elsewhere, and stands for all other sources.
	Given *Pillar
	// TellCiphers gives each encrypted value its own stand-in offline, so that a change of one shows.
	TellCiphers bool
	// OmitApplications drops those of the models, for a master whose master_tops does not ask reclass.
	OmitApplications bool
	// Loaded, if set, is shown each pillar before anything has read it.
	Loaded func(*value.Dict)

	// Fs and Config locate what Add is given. DefaultInventory is that of a reclass entry which names none.
	Fs               afero.Fs
	Config           *config.Config
	DefaultInventory string
	Python           Python
	Git              *remotes.Cache

	externals []external
}

// File is a pillar file outside the roots. Its imports are looked for in its own Roots.
type File struct {
	Roots *fileroots.Roots
	Path  string
}

// FileAt returns a pillar file that imports from its own folder.
func FileAt(fsys afero.Fs, file string) File {
	root := fileroots.Root{Env: fileroots.AnyEnv, Fs: fsys, Dir: path.Dir(file), Label: path.Dir(file)}
	return File{Roots: fileroots.New(root), Path: path.Base(file)}
}

// Pillar is one node's data, which the caller owns.
type Pillar struct {
	Data *value.Dict
	// Applications are those of the node's reclass classes.
	Applications []string
	// ListedAt says where each application is written, if that is known.
	ListedAt map[string]diag.Pos
	// Warnings are what a source lets pass, such as a missing class.
	Warnings []*diag.Error
}

// Load returns the pillar of env's node, with override (Salt's pillar=) merged over it. With faults it
// still returns what could be read.
func (s *Sources) Load(ctx context.Context, env *minion.Env, override *value.Dict) (Pillar, error) {
	if s.Given != nil {
		data, err := merge(env, value.DeepCopy(s.Given.Data), value.DeepCopy(override))
		env.Keyring.Secrets.CollectPillar(data)
		return Pillar{Data: data, Applications: s.Given.Applications}, err
	}
	loading := *env
	loading.Files, loading.Pillar = s.Roots, value.DeepCopy(override)
	load := &loader{Sources: s, env: &loading, pillar: Pillar{Data: value.DeepCopy(override), ListedAt: map[string]diag.Pos{}}}
	if env.Config.PillarMergeLists {
		// The override's items join a list at its end.
		load.pillar.Data = value.NewDict()
	}
	if env.Config.ExtPillarFirst {
		load.external(ctx, override)
		loading.Pillar = value.DeepCopy(load.pillar.Data)
		if env.Config.PillarMergeLists {
			value.Update(loading.Pillar, value.DeepCopy(override), true)
		}
	}
	var err error
	load.pillar.Data, err = loadSLS(ctx, &loading, load.pillar.Data, override)
	load.faults.Add(err)
	if !env.Config.ExtPillarFirst {
		load.external(ctx, override)
	}
	load.files(ctx)
	if len(s.Models) == 0 {
		load.merge(value.DeepCopy(s.Set))
	}
	load.merge(value.DeepCopy(override))
	load.faults.Add(s.decryptListed(ctx, env, load.pillar.Data))
	env.Keyring.Secrets.CollectPillar(load.pillar.Data)
	if s.Loaded != nil {
		s.Loaded(load.pillar.Data)
	}
	return load.pillar, load.faults.Err()
}

// Paths returns the files and folders that the pillar comes from.
func (s *Sources) Paths() []string {
	var paths []string
	for _, root := range s.Roots.All() {
		folders, _ := afero.Glob(root.Fs, strings.ReplaceAll(root.Dir, fileroots.AnyEnv, "*"))
		paths = append(append(paths, root.Dir), folders...)
	}
	for _, source := range s.inOrder() {
		paths = append(paths, source.Paths()...)
	}
	for _, file := range s.Files {
		paths = append(paths, path.Join(file.Roots.All()[0].Dir, file.Path))
	}
	return paths
}

type loader struct {
	*Sources
	env    *minion.Env
	pillar Pillar
	faults diag.List
}

func (l *loader) merge(update *value.Dict) {
	var err error
	l.pillar.Data, err = merge(l.env, l.pillar.Data, update)
	l.faults.Add(err)
}

func (l *loader) external(ctx context.Context, override *value.Dict) {
	for _, source := range l.inOrder() {
		if _, isModel := source.(modelSource); !isModel {
			l.merge(value.DeepCopy(override)) // a source may choose its data by it
		}
		env := *l.env
		env.Pillar = l.pillar.Data
		read, err := source.Read(ctx, &env)
		l.faults.Add(err)
		l.pillar.Applications = append(l.pillar.Applications, read.Applications...)
		l.pillar.Warnings = append(l.pillar.Warnings, read.Warnings...)
		maps.Copy(l.pillar.ListedAt, read.ListedAt)
		if read.Data != nil {
			l.merge(read.Data)
		}
	}
}

func (l *loader) files(ctx context.Context) {
	for _, extra := range l.Files {
		env := *l.env
		env.Files = extra.Roots
		file, err := extra.Roots.Find(env.Saltenv, extra.Path)
		l.faults.Add(err)
		if err == nil {
			loader := &slsLoader{env: &env, rendered: map[[2]string]*value.Dict{}}
			l.merge(loader.loadFile(ctx, env.Saltenv, strings.TrimSuffix(extra.Path, ".sls"), file, nil))
			l.faults.Add(loader.faults.Err())
		}
	}
}

// merge owns both of its arguments.
func merge(env *minion.Env, base, update *value.Dict) (*value.Dict, error) {
	switch strategy := env.Config.PillarMergeStrategy; strategy {
	case "smart", "recurse", "none":
		// Salt's default works on a copy, which would make many files cost their square.
		value.Update(base, update, env.Config.PillarMergeLists)
		return base, nil
	case "overwrite":
		return value.Merge(base, update, strategy, env.Config.PillarMergeLists)
	default:
		return base, fmt.Errorf("pillar_source_merging_strategy: %s is %w", strategy, args.ErrUnsupported)
	}
}
