// Package pillar gives a node its pillar: Salt's pillar files, with reclass inventories merged over them.
//
// Sources is what a project's nodes share. Its Load renders a node's pillar files through their top file and
// merges each Model over them, and Decrypt opens the secrets.
package pillar

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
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
}

// Model is a reclass inventory.
type Model struct {
	*reclass.Inventory
	// Options are passed for every node.
	Options reclass.NodeOptions
	// Propagate lets references see the pillar so far.
	Propagate bool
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
	// Warnings are the missing classes and references that the model's settings let pass.
	Warnings []*diag.Error
}

// OpenModels reads the entries of Salt's setting ext_pillar. defaultBase is the inventory of one that names none.
func OpenModels(fsys afero.Fs, entries []*value.Dict, defaultBase string) ([]Model, error) {
	var models []Model
	for _, item := range entries {
		for _, entry := range item.Entries() {
			if entry.Key != value.Str("reclass") {
				return nil, diag.Errorf(entry.Pos, "the external pillar %s is %w; only reclass is", value.Text(entry.Key), args.ErrUnsupported)
			}
			settings := reclass.DefaultSettings()
			settings.InventoryBaseURI = defaultBase
			options, _ := entry.Value.(*value.Dict)
			model, err := OpenModel(fsys, settings, options)
			if err != nil {
				return nil, diag.At(entry.Pos, err)
			}
			models = append(models, model)
		}
	}
	return models, nil
}

// OpenModel opens an inventory, with options as reclass-config.yml holds them.
func OpenModel(fsys afero.Fs, settings reclass.Settings, options *value.Dict) (Model, error) {
	if err := settings.Apply(options); err != nil {
		return Model{}, err
	}
	settings.NodeListSeesParameters = true
	inventory, err := reclass.Open(fsys, settings)
	return Model{Inventory: inventory, Propagate: settings.PropagatePillarDataToReclass}, err
}

// Load returns the pillar of env's node, with override (Salt's pillar=) merged over it. With faults it
// still returns what could be read.
func (s *Sources) Load(ctx context.Context, env *minion.Env, override *value.Dict) (Pillar, error) {
	if s.Given != nil {
		data, err := merge(env, value.DeepCopy(s.Given.Data), value.DeepCopy(override))
		env.Keyring.Secrets.Collect(data)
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
		load.models(ctx)
		loading.Pillar = value.DeepCopy(load.pillar.Data)
		if env.Config.PillarMergeLists {
			value.Update(loading.Pillar, value.DeepCopy(override), true)
		}
	}
	var err error
	load.pillar.Data, err = loadSLS(ctx, &loading, load.pillar.Data, override)
	load.faults.Add(err)
	if !env.Config.ExtPillarFirst {
		load.models(ctx)
	}
	load.files(ctx)
	if len(s.Models) == 0 {
		load.merge(value.DeepCopy(s.Set))
	}
	load.merge(value.DeepCopy(override))
	env.Keyring.Secrets.Collect(load.pillar.Data)
	return load.pillar, load.faults.Err()
}

// Paths returns the files and folders that the pillar comes from.
func (s *Sources) Paths() []string {
	var paths []string
	for _, root := range s.Roots.All() {
		folders, _ := afero.Glob(root.Fs, strings.ReplaceAll(root.Dir, fileroots.AnyEnv, "*"))
		paths = append(append(paths, root.Dir), folders...)
	}
	for _, model := range s.Models {
		paths = append(paths, model.Folders()...)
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

func (l *loader) models(ctx context.Context) {
	for _, model := range l.Models {
		options := model.Options
		if options.Overrides = l.Set; model.Propagate {
			options.Input = l.pillar.Data
		}
		node, err := model.Node(l.env.Config.ID, options)
		if l.faults.Add(err); err == nil {
			l.pillar.Applications = append(l.pillar.Applications, node.Applications...)
			for _, application := range node.Applications {
				l.pillar.ListedAt[application] = node.ListedAt(application)
			}
			l.pillar.Warnings = append(l.pillar.Warnings, diag.Split(node.Warnings())...)
			data := value.DeepCopy(node.Pillar())
			_, err := l.Decrypt(ctx, l.env.Keyring, data)
			l.faults.Add(err)
			l.merge(data)
		}
	}
}

func (l *loader) files(ctx context.Context) {
	for _, extra := range l.Files {
		env := *l.env
		env.Files = extra.Roots
		file, err := extra.Roots.Find(env.Saltenv, extra.Path)
		if l.faults.Add(err); err == nil {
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
