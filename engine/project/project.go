// Package project finds and opens a project: its settings, formulas, model and pillar files.
//
// Open takes a Layout, and finds a project's folder, Salt's configuration or what is embedded. The Project
// then lists and selects its nodes, and puts one on this machine (Node) or on a simulated one (Simulate).
package project

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"sync"

	"gosalt/engine/node"
	"gosalt/engine/pybridge"
	"gosalt/engine/sim/profile"
	"gosalt/engine/statefn"
	"gosalt/internal/host"
	"gosalt/internal/host/linux"
	allmodules "gosalt/modules/all"
	allstates "gosalt/states/all"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/python/sandbox"
	"gosalt/internal/minion/render"
	"gosalt/internal/minion/vault"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/kitchen"
	"gosalt/internal/source/remotes"
	"gosalt/internal/source/roster"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/pillar"
)

// Project is what all nodes share. It is safe for concurrent use, and never changed once it is open.
type Project struct {
	node.Site
	// Fs holds the sources.
	Fs afero.Fs
	// Origin says where it all came from, for the user.
	Origin string
	// IsBuiltin marks the shipped formula and model, which serve where there is no project.
	IsBuiltin bool
	// Checkout is the folder of a project that is only a formula's checkout.
	Checkout string
	// Kitchen is what could be read of a checkout's kitchen.yml, and KitchenErr why not all.
	Kitchen    kitchen.File
	KitchenErr error
	// Roster has the nodes of a roster, and a master's accepted minions.
	Roster roster.Roster

	// settings are as written, and isMinion says that they are those of this machine's Salt.
	settings *value.Dict
	isMinion bool
	// master is nil unless they are a master's.
	master  *masterFolder
	remotes remotes.Files
	systems *profile.Systems
	// decrypts lets simulated nodes use this machine's keys.
	decrypts bool
	// pillarFiles maps a path to its pillar.File.
	pillarFiles *sync.Map
}

// Options say how a project is used. The zero Options log nothing and mask secrets.
type Options struct {
	Log *slog.Logger
	// ShowSecrets turns masking off, and lets simulated nodes use this machine's keys, unless NoKeys is set.
	ShowSecrets, NoKeys bool
	// OneOff is for a command that applies no states. The cache then stands in for a git remote that is down.
	OneOff bool
	// AllowPython lets simulated nodes run the formulas' own Python, in a sandbox on this machine.
	AllowPython bool
	// TellCiphers gives each encrypted value its own stand-in offline, so that a change of one shows.
	TellCiphers bool
	// Functions replace gosalt's own of the same name.
	Functions []modules.Definition
}

// Functions returns all of gosalt's execution functions.
func Functions(more ...modules.Definition) modules.Table {
	return modules.NewTable(
		allmodules.Functions(), statefn.Functions(), pybridge.SysFunctions(), pillarFunctions(), more,
	)
}

// Node returns the named node on the machine h, without its pillar yet.
func (p *Project) Node(ctx context.Context, id string, h host.Host, options node.Options) *node.Node {
	return node.New(ctx, &p.Site, id, h, options)
}

// ThisMachine returns the machine that gosalt runs on.
func (p *Project) ThisMachine() host.Host {
	settings := p.Config.Network
	network := linux.Network{Proxy: settings.Proxy(), NoProxy: settings.NoProxy, MaxSize: int64(settings.MaxBody), MaxTime: settings.Timeout}
	if settings.CABundle != "" {
		network.CABundle = host.Path(p.Config.Locate(settings.CABundle))
	}
	return linux.New(linux.Options{CacheDir: p.Config.CacheDir(), Network: network})
}

// Quiet returns a copy of the project whose nodes log nothing.
func (p *Project) Quiet() *Project {
	own := *p
	own.Log = slog.New(slog.DiscardHandler)
	return &own
}

// WithPillar returns a copy of the project whose sources of pillar edit has changed.
func (p *Project) WithPillar(edit func(*pillar.Sources)) *Project {
	own, sources := *p, *p.Pillar
	sources.Files = slices.Clip(sources.Files)
	sources.Set = value.DeepCopy(sources.Set)
	edit(&sources)
	own.Pillar = &sources
	return &own
}

// PillarFile opens a pillar file of the project's Fs. The nodes that use it share its reading and parsing.
func (p *Project) PillarFile(name string) pillar.File {
	file, _ := p.pillarFiles.LoadOrStore(name, pillar.FileAt(p.Fs, name))
	return file.(pillar.File)
}

// OpenMinion reads a Salt configuration folder. overrides are settings from the command line.
func OpenMinion(fsys afero.Fs, dir string, overrides *value.Dict, options Options) (*Project, error) {
	project, err := readMinion(fsys, dir, overrides)
	if err != nil {
		return nil, err
	}
	return project.finish(Layout{Options: options})
}

// overSaltDefaults returns the layers of a minion's or a master's settings as one.
func overSaltDefaults(layers ...*value.Dict) *value.Dict {
	settings := value.NewDict().With("file_roots", baseRoots("/srv/salt", "/srv/spm/salt")).
		With("pillar_roots", baseRoots("/srv/pillar", "/srv/spm/pillar")).With("gpg_keydir", value.Str("gpgkeys"))
	for _, layer := range layers {
		for _, entry := range layer.Entries() {
			settings.Put(entry)
		}
	}
	return settings
}

func readMinion(fsys afero.Fs, dir string, overrides *value.Dict) (*Project, error) {
	written, err := config.ReadMinion(fsys, dir)
	if err != nil {
		return nil, err
	}
	project, err := newProject(fsys, overSaltDefaults(written, overrides), dir)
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
	ignored, err := configured.Ignored()
	faults.Add(err)
	for i := range fileRoots {
		fileRoots[i].Ignored = ignored
	}
	fileRemotes, err := remotes.ParseFiles(configured)
	faults.Add(err)
	pillarRoots, err := parseRoots(fsys, configured.PillarRoots, dir)
	faults.Add(err)
	sources := &pillar.Sources{
		Roots: fileroots.New(pillarRoots...), Fs: fsys, Config: configured,
		DefaultInventory: dir, Python: pybridge.Pillars{}, Git: &remotes.Cache{},
	}
	if bases := fileroots.New(fileRoots...).Of("base"); len(bases) > 0 {
		sources.DefaultInventory = bases[0].Dir
	}
	for _, item := range configured.ExtPillar {
		faults.Add(sources.Add(item))
	}
	faults.Add(sources.AddTops(configured.MasterTops))
	grains, err := config.ReadMapping(fsys, path.Join(dir, "grains"), path.Join(dir, "grains"))
	faults.Add(err)
	if faults.Err() != nil {
		return nil, faults.Err()
	}
	for _, entry := range configured.Grains.Entries() {
		grains.Put(entry)
	}
	site := node.Site{Config: configured, Files: fileroots.New(fileRoots...), Grains: grains, Pillar: sources}
	return &Project{Site: site, Fs: fsys, settings: settings, remotes: fileRemotes, pillarFiles: &sync.Map{}}, nil
}

// finish completes a project whose sources are this machine's.
func (p *Project) finish(layout Layout) (*Project, error) {
	if err := p.fetch(layout); err != nil {
		return nil, err
	}
	p.complete(p.Fs, layout.Options)
	for _, warning := range p.Pillar.Git.Warnings() {
		p.Log.Warn(warning.Error())
	}
	for _, line := range p.Commits() {
		p.Origin += "\n  with " + line
	}
	var err error
	p.Roster, err = p.readRoster()
	if err != nil {
		return nil, err
	}
	return p, nil
}

// complete adds all that follows from the sources. modules holds the folders of the setting module_dirs.
func (p *Project) complete(modules afero.Fs, options Options) *Project {
	p.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	p.ShowSecrets = options.ShowSecrets
	p.decrypts = options.ShowSecrets && !options.NoKeys
	p.Vault = vault.NewServer(p.Config, p.ThisMachine)
	if options.AllowPython {
		p.Sandbox = sandbox.New(p.ownFolders())
	}
	p.Pillar.TellCiphers = options.TellCiphers
	p.Renderer = &render.Renderer{Stages: map[string]render.Stage{
		"gpg": pillar.DecryptStage, "py": pybridge.Stage, "pyobjects": pybridge.PyobjectsStage,
	}}
	p.Mine = mine.File(p.Fs, p.Config, p.modelPillar)
	p.States = pybridge.NewStates(allstates.States(), pybridge.NewSources(modules, p.Config, p.Files, p.Log))
	p.Functions = Functions(options.Functions...)
	p.systems = profile.NewSystems(p.Config.Simulate, p.Grains)
	return p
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
