package project

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/formulas"
	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/pillar"
	"gosalt/pillar/reclass"
)

// ErrNoProject means that there is nothing to work on.
var ErrNoProject = errors.New("no project here: a project is a directory with nodes/, gosalt.yml, or Salt's master or roster")

// Layout says where the native commands find their sources. Paths are those of Fs.
type Layout struct {
	Fs afero.Fs
	// Dir is the project, or "" for the current folder.
	Dir string
	// Inventory replaces the project's own, and Formulas come before its own.
	Inventory   string
	Formulas    []string
	PillarFiles []string
	// Set is merged into each node's parameters.
	Set *value.Dict
	// AllowBuiltin falls back on the embedded formula and model.
	AllowBuiltin bool
	// AllowCheckout takes the checkout of a formula for a project.
	AllowCheckout bool
	// Offline confines all reading and writing to the project, to what the layout names, and to Allow.
	Offline bool
	Allow   []string
	// NoSources leaves the git remotes alone, for a command that reads neither states nor pillar.
	NoSources bool
	// NoGit leaves out the states of git remotes, and makes their pillar fail.
	NoGit bool
	Options

	// overrides are settings from the command line.
	overrides *value.Dict
}

// Open finds the project: the folder, or else Salt's configuration, or else what is embedded.
func Open(layout Layout) (*Project, error) {
	if err := layout.checkExists(); err != nil {
		return nil, err
	}
	dir := cmp.Or(layout.Dir, ".")
	var project *Project
	var err error
	switch {
	case layout.AllowCheckout && layout.Inventory == "" && !layout.has(dir, "nodes", "formulas") && layout.isCheckout(dir):
		err = layout.checkOwner()
		if err == nil {
			project, err = layout.confined(dir).openCheckout(dir)
		}
	case layout.isFolder(dir), layout.Inventory != "", len(layout.Formulas) > 0:
		err = layout.checkOwner()
		if err == nil {
			project, err = layout.confined(dir).openFolder(dir)
		}
	case layout.IsMaster(dir), layout.masterIn(dir) != "" && !layout.has(dir, "minion", "minion.d"):
		err = layout.checkOwner()
		if err == nil {
			project, err = readMaster(layout.confined(dir).Fs, &masterFolder{dir: layout.masterIn(dir), base: dir}, nil)
		}
	case layout.Dir != "" && layout.has(dir, "minion", "minion.d"):
		project, err = readMinion(layout.confined(dir).Fs, dir, nil)
	case layout.Dir != "":
		err = noProject(fmt.Errorf("%s: %w", dir, ErrNoProject))
	case layout.IsMaster(config.SaltDir):
		project, err = readMaster(layout.Fs, &masterFolder{dir: config.SaltDir, base: config.SaltDir}, nil)
	case layout.has(config.SaltDir, "minion", "minion.d"):
		project, err = readMinion(layout.Fs, config.SaltDir, nil)
	case layout.AllowBuiltin:
		err = layout.checkNoProjectAround()
		if err == nil {
			project, err = openBuiltin()
		}
	default:
		err = noProject(ErrNoProject)
	}
	if err != nil {
		return nil, err
	}
	project.Pillar.Set = layout.Set
	for i, model := range project.Pillar.Models {
		project.Pillar.Models[i].Inventory = model.Deriving()
	}
	for _, file := range layout.PillarFiles {
		project.Pillar.Files = append(project.Pillar.Files, pillar.FileAt(layout.confined(dir).Fs, file))
	}
	return project.finish(layout)
}

func noProject(err error) error {
	return diag.Errorf(diag.Pos{}, "%w", err).
		Note("for a tree of Salt's, write a gosalt.yml such as {file_roots: {base: [salt]}, pillar_roots: {base: [pillar]}}")
}

func (l Layout) checkExists() error {
	var faults diag.List
	for _, given := range slices.Concat([]string{l.Dir, l.Inventory}, l.Formulas, l.PillarFiles) {
		if _, err := l.Fs.Stat(given); given != "" {
			faults.Add(err)
		}
	}
	return faults.Err()
}

// IsProject reports whether a folder is a project by itself.
func (l Layout) IsProject(dir string) bool { return l.isFolder(dir) || l.masterIn(dir) != "" }

// isFolder reports whether a folder has gosalt's own layout.
func (l Layout) isFolder(dir string) bool {
	hasOnlyRoster := l.hasFile(dir, "roster") && l.has(dir, "formulas") && !l.has(dir, "master", "master.d")
	return l.has(dir, "gosalt.yml") || l.inventoryIn(dir) != "" || hasOnlyRoster
}

// inventoryIn returns the folder of a project's own model, which may be laid out as Kapitan's, or "".
func (l Layout) inventoryIn(dir string) string {
	switch {
	case l.has(dir, "nodes"), l.has(dir, "targets") && l.has(dir, "classes"):
		return dir
	case l.has(dir, "inventory/targets"):
		return path.Join(dir, "inventory")
	}
	return ""
}

// has reports whether dir holds any of the names.
func (l Layout) has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := l.Fs.Stat(path.Join(dir, name))
		return err == nil
	})
}

func (l Layout) openFolder(dir string) (*Project, error) {
	file := path.Join(dir, "gosalt.yml")
	settings, err := config.ReadMapping(l.Fs, file, file)
	if err != nil {
		return nil, err
	}
	if settings.Field("pillar_roots") == nil {
		settings.With("pillar_roots", baseRoots("pillar"))
	}
	for _, entry := range l.overrides.Entries() {
		settings.Put(entry)
	}
	project, err := newProject(l.Fs, settings, dir)
	if err != nil {
		return nil, err
	}
	project.Origin = "the project in " + dir
	found := formulaSet{Layout: l}
	for _, folder := range append(slices.Clip(l.Formulas), path.Join(dir, "formulas")) {
		if err := found.add(folder); err != nil {
			return nil, err
		}
	}
	project.Files = fileroots.New(append(found.roots, project.Files.All()...)...)
	inventory := cmp.Or(l.Inventory, l.inventoryIn(dir))
	if l.Inventory != "" || len(project.Pillar.Models) == 0 && inventory != "" {
		model, err := l.openModel(dir, inventory, found.mounts)
		project.Pillar.Models = []pillar.Model{model}
		return project, err
	}
	return project, nil
}

func (l Layout) openCheckout(dir string) (*Project, error) {
	l.Formulas = append([]string{dir}, l.Formulas...)
	project, err := l.openFolder(dir)
	if err == nil {
		project.Origin, project.Checkout = "the formula in "+dir, dir
		project.readKitchen()
	}
	return project, err
}

func (l Layout) openModel(project, dir string, mounts []reclass.Mount) (pillar.Model, error) {
	settings := reclass.DefaultSettings()
	settings.InventoryBaseURI, settings.Mounts, settings.OptionalFolders = dir, mounts, true
	if l.has(dir, "targets") {
		var err error
		if settings.ComposeNodeName, err = l.composesTargetNames(project); err != nil {
			return pillar.Model{}, err
		}
	}
	var options *value.Dict
	if file := path.Join(dir, "reclass-config.yml"); l.has(dir, path.Base(file)) {
		source, err := diag.ReadSource(l.Fs, file, file)
		if err == nil {
			options, err = reclass.ReadMapping(source)
		}
		if err != nil {
			return pillar.Model{}, err
		}
		// The file is often written for the place where the model is deployed.
		options.Delete(value.Str("inventory_base_uri"))
	}
	return pillar.OpenModel(l.Fs, settings, options)
}

// composesTargetNames reads Kapitan's settings, in which that one has had two names and several sections.
func (l Layout) composesTargetNames(project string) (bool, error) {
	file := path.Join(project, ".kapitan")
	sections, err := config.ReadMapping(l.Fs, file, file)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(sections.Entries(), func(section value.Entry) bool {
		options, _ := section.Value.(*value.Dict)
		return value.Truth(options.Field("compose-target-name")) || value.Truth(options.Field("compose-node-name"))
	}), nil
}

// formulaSet collects file roots, and the classes that formulas bring.
type formulaSet struct {
	Layout
	roots  []fileroots.Root
	mounts []reclass.Mount
}

// add takes a checkout of one formula, or a folder of formulas and checkouts.
func (f *formulaSet) add(dir string) error {
	if !f.has(dir, ".") {
		return nil
	}
	f.addRoot(dir)
	if f.isCheckout(dir) {
		return f.mountClasses(dir)
	}
	children, err := afero.ReadDir(f.Fs, dir)
	if err != nil {
		return err
	}
	for _, child := range children {
		folder := path.Join(dir, child.Name())
		if isDir, _ := afero.IsDir(f.Fs, folder); !isDir || strings.HasPrefix(child.Name(), ".") {
			continue
		}
		if f.isCheckout(folder) {
			f.addRoot(folder)
		}
		if err := f.mountClasses(folder); err != nil {
			return err
		}
	}
	return nil
}

func (f *formulaSet) addRoot(dir string) {
	f.roots = append(f.roots, fileroots.Root{Env: "base", Fs: f.Fs, Dir: dir, Label: dir})
}

// isCheckout tells a formula's repository, which holds the folder of its states, from that folder.
func (l Layout) isCheckout(dir string) bool {
	return !l.has(dir, "init.sls") && (l.has(dir, "FORMULA", "metadata.yml", "metadata/service", "pillar.example", "tests/pillar", "test/salt/pillar") ||
		l.has(dir, "kitchen.yml", ".kitchen.yml") && !l.has(dir, "gosalt.yml") || strings.Contains(path.Base(dir), "-formula"))
}

func (f *formulaSet) mountClasses(dir string) error {
	if !f.has(dir, "metadata/service") {
		return nil
	}
	file := path.Join(dir, "metadata.yml")
	metadata, err := config.ReadMapping(f.Fs, file, file)
	name := strings.TrimSuffix(strings.TrimPrefix(path.Base(dir), "salt-formula-"), "-formula")
	name = cmp.Or(value.Text(metadata.Field("name")), name)
	f.mounts = append(f.mounts, reclass.Mount{Prefix: "service." + name, Fs: f.Fs, Dir: path.Join(dir, "metadata/service")})
	return err
}

func openBuiltin() (*Project, error) {
	layout := Layout{Fs: afero.FromIOFS{FS: formulas.Files()}, Formulas: []string{"."}}
	project, err := layout.openFolder(formulas.ModelDir)
	if err != nil {
		return nil, err
	}
	project.Origin = "the built-in formula and model"
	project.IsBuiltin = true
	project.Pillar.Models[0].Options.From = formulas.DefaultNode
	return project, nil
}
