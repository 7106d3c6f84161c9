// Package node puts a node together from a project's settings, formulas and model, and runs states on it.
package node

import (
	"fmt"
	"log/slog"
	"path"

	"github.com/spf13/afero"

	"gosalt/engine"
	"gosalt/internal/args"
	"gosalt/internal/config"
	"gosalt/internal/diag"
	"gosalt/internal/fileroots"
	"gosalt/internal/mine"
	"gosalt/internal/minion"
	"gosalt/internal/render"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/pillar"
)

// Project is what all nodes share. It is safe for concurrent use.
type Project struct {
	// Fs holds the sources.
	Fs     afero.Fs
	Config *config.Config
	Files  *fileroots.Roots
	Pillar *pillar.Sources
	// Origin says where it all came from, for the user.
	Origin string
	// Checkout is the folder of a project that is only a formula's checkout.
	Checkout string
	Log      *slog.Logger
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// AllowPython lets simulated nodes run the formulas' own Python, which acts on this machine.
	AllowPython bool

	States    *StateLibrary
	Functions modules.Table
	// Mine answers mine.get for the nodes made from now on.
	Mine mine.Source
	// Observer follows the runs that state.* functions start. It may be nil.
	Observer engine.Observer

	renderer minion.Renderer
	// settings are as written, and isMinion says that they are those of this machine's Salt.
	settings     *value.Dict
	isMinion     bool
	staticGrains *value.Dict
	systems      *systems
}

// OpenMinion reads a Salt configuration folder. overrides are settings from the command line.
func OpenMinion(fsys afero.Fs, dir string, overrides *value.Dict) (*Project, error) {
	settings := value.NewDict().With("file_roots", baseRoots("/srv/salt", "/srv/spm/salt")).
		With("pillar_roots", baseRoots("/srv/pillar", "/srv/spm/pillar"))
	written, err := config.ReadMinion(fsys, dir)
	if err != nil {
		return nil, err
	}
	settings.With("gpg_keydir", value.Str("gpgkeys"))
	for _, layer := range []*value.Dict{written, overrides} {
		for _, entry := range layer.Entries() {
			settings.Put(entry)
		}
	}
	project, err := newProject(fsys, settings, dir)
	if err == nil {
		project.Origin, project.isMinion = "Salt's configuration in "+dir, true
	}
	return project, err
}

// modelPillar returns what the model says of a node, with its secrets still encrypted, or nil. It is shared.
func (p *Project) modelPillar(id string) *value.Dict {
	for _, model := range p.Pillar.Models {
		if resolved, err := model.Node(id, model.Options); err == nil {
			return resolved.Pillar()
		}
	}
	return nil
}

func baseRoots(dirs ...string) *value.Dict { return value.NewDict().With("base", value.Strings(dirs)) }

func newProject(fsys afero.Fs, settings *value.Dict, dir string) (*Project, error) {
	configured, err := config.New(settings, dir)
	if err != nil {
		return nil, err
	}
	var faults diag.List
	fileRoots, err := parseRoots(fsys, configured.FileRoots, dir)
	faults.Add(err)
	pillarRoots, err := parseRoots(fsys, configured.PillarRoots, dir)
	faults.Add(err)
	defaultBase := dir
	if bases := fileroots.New(fileRoots...).Of("base"); len(bases) > 0 {
		defaultBase = bases[0].Dir
	}
	models, err := pillar.OpenModels(fsys, configured.ExtPillar, defaultBase)
	faults.Add(err)
	grains, err := config.ReadMapping(fsys, path.Join(dir, "grains"), path.Join(dir, "grains"))
	if faults.Add(err); faults.Err() != nil {
		return nil, faults.Err()
	}
	for _, entry := range configured.Grains.Entries() {
		grains.Put(entry)
	}
	project := &Project{
		Config: configured, Files: fileroots.New(fileRoots...), Log: slog.New(slog.DiscardHandler), settings: settings,
		Pillar:       &pillar.Sources{Roots: fileroots.New(pillarRoots...), Models: models},
		staticGrains: grains,
	}
	project.renderer = &render.Renderer{Stages: map[string]render.Stage{"gpg": project.decryptStage, "py": pythonStage}}
	project.Mine = mine.File(fsys, configured, project.modelPillar)
	project.States = newStateLibrary(project.pythonSources(fsys))
	project.Fs, project.systems = fsys, newSystems(configured.Simulate)
	project.Functions = modules.NewTable(append(functionFamilies(), project.stateFunctions(), project.sysFunctions())...)
	return project, nil
}

// parseRoots reads file_roots or pillar_roots. Folders may be globs, and relative to dir.
func parseRoots(fsys afero.Fs, environments *value.Dict, dir string) ([]fileroots.Root, error) {
	var roots []fileroots.Root
	for _, entry := range environments.Entries() {
		var globs []string
		if value.IsNone(entry.Value) {
			continue
		}
		if err := args.Decode(&globs, entry.Value); err != nil {
			return nil, diag.At(entry.Pos, err)
		}
		for _, glob := range globs {
			if !path.IsAbs(glob) {
				glob = path.Join(dir, glob)
			}
			folders, err := afero.Glob(fsys, glob)
			if err != nil {
				return nil, diag.At(entry.Pos, fmt.Errorf("%s: %w", glob, err))
			}
			if len(folders) == 0 {
				folders = []string{glob}
			}
			for _, folder := range folders {
				roots = append(roots, fileroots.Root{Env: value.Text(entry.Key), Fs: fsys, Dir: folder, Label: folder})
			}
		}
	}
	return roots, nil
}
