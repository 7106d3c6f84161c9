package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// SharedSettings returns the settings that other nodes get: not those that find sources or keys on this machine,
// nor those that gosalt does not act on.
func (p *Project) SharedSettings() *value.Dict {
	shared := value.DeepCopy(p.settings)
	for name := range p.settings.Names() {
		if config.FindsSources(name) || name == "master_tops" || p.IsMaster() && !config.ForMinions(name) {
			shared.Delete(value.Str(name))
		}
	}
	// This tells a minion that its own saltenv would choose its pillar.
	pillarSources := value.NewList(p.Config.PillarRoots, value.OrNone(p.settings.Field("ext_pillar")))
	if p.IsMaster() && strings.Contains(value.Repr(pillarSources), fileroots.AnyEnv) {
		shared.With("pillarenv_from_saltenv", value.Bool(true))
	}
	for _, key := range p.Config.MachineKeys() {
		shared.Delete(key)
	}
	if p.isMinion {
		shared.Delete(value.Str("grains")) // they describe this machine
	}
	p.shareVault(shared)
	return shared
}

// shareVault tells a node only that the controller has a Vault, and which driver each sdb profile has.
func (p *Project) shareVault(shared *value.Dict) {
	shared.Delete(value.Str("vault"))
	if value.Truth(p.Config.Vault) {
		shared.With("vault", value.NewDict().With("config_location", value.Str("master")))
	}
	for _, entry := range p.Config.Others.Entries() {
		profile, _ := entry.Value.(*value.Dict)
		driver := profile.Field("driver")
		if (driver == value.Str("vault") || driver == value.Str("env")) && !p.Config.InProjectFile(entry.Key) {
			shared.Set(entry.Key, value.NewDict().With("driver", driver))
		}
	}
}

// OwnSettings returns those of gosalt.yml that only templates read. A node is sent one when it asks for it.
func (p *Project) OwnSettings() *value.Dict {
	return value.DictOf(slices.DeleteFunc(slices.Clone(p.Config.Others.Entries()), func(entry value.Entry) bool {
		return !p.Config.InProjectFile(entry.Key) || config.FindsSources(value.Text(entry.Key)) || !slices.Contains(p.Config.MachineKeys(), entry.Key)
	}))
}

// PrivatePaths returns the files and folders that hold pillar or keys, which no other node may get.
func (p *Project) PrivatePaths() []string {
	paths := append(p.Pillar.Paths(), p.Config.AgeKey(), p.Config.GPGDir(), p.Config.MinePath())
	own := []string{"gosalt.yml"}
	if p.isMinion || p.IsMaster() {
		own = []string{"minion", "minion.d", "master.d", "pki"}
	}
	if p.IsMaster() {
		paths = slices.Concat(paths, p.master.files, []string{p.master.pki})
	}
	paths = slices.Concat(paths, p.remotes.Keys(), []string{p.RosterFile()})
	for _, listed := range p.Roster {
		paths = append(paths, listed.Key)
	}
	for _, name := range own {
		paths = append(paths, path.Join(p.Config.Dir, name))
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(file string) bool { return file == "" })
}

// ModuleDirs returns the folders of the settings module_dirs and extension_modules. A master's are not for the nodes.
func (p *Project) ModuleDirs() (dirs []string) {
	if p.IsMaster() {
		return nil
	}
	for _, dir := range p.Config.ModuleDirs {
		dirs = append(dirs, p.Config.Beside(dir))
	}
	if p.Config.ExtensionModules != "" {
		dirs = append(dirs, p.Config.Beside(p.Config.ExtensionModules))
	}
	return dirs
}

// OpenShared returns the project of a node that got its settings and its sources from a controller.
// The node's own part is its static grains, in Salt's file.
func OpenShared(settings *value.Dict, sources afero.Fs, roots []fileroots.Root, moduleDirs []string, more config.Asker, options Options) (*Project, error) {
	dir := config.SaltDir
	if rootDir, ok := settings.Field("root_dir").(value.Str); ok {
		dir = path.Join(string(rootDir), dir)
	}
	var err error
	if value.Truth(settings.Field("minion_config")) {
		settings, err = config.UnderMinion(afero.NewOsFs(), dir, settings)
	}
	if err != nil {
		return nil, err
	}
	project, err := newProject(afero.NewOsFs(), settings, dir)
	if err != nil {
		return nil, err
	}
	if len(project.Config.StatesDirs)+len(project.Config.GrainsDirs)+len(project.Config.UtilsDirs) > 0 {
		return nil, fmt.Errorf("states_dirs, grains_dirs and utils_dirs are %w with --on; "+
			"keep the modules in _states, _grains and _utils of a file root", args.ErrUnsupported)
	}
	project.Files = fileroots.New(roots...)
	project.Config.ModuleDirs = moduleDirs
	project.Config.More = more
	return project.complete(sources, options), nil
}
