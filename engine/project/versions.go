package project

import (
	"path"
	"path/filepath"
	"slices"

	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// Common returns, as one value, the data that any simulated node may read apart from its pillar and the file
// roots: the settings, the static grains, the roster and the mine. It is nil if nodes can read more than that.
func (p *Project) Common() *value.Dict {
	mine, err := config.ReadMapping(p.Fs, p.Config.MinePath(), p.Config.MinePath())
	if err != nil || p.Sandbox != nil || p.decrypts || p.Checkout != "" || !p.Pillar.IsPlain() {
		return nil
	}
	roster := value.NewDict()
	for _, name := range p.listed() {
		listed := p.Roster[name]
		if listed.Fault != nil {
			return nil
		}
		roster.With(name, value.NewList(listed.Settings.Copy(), value.Bool(listed.InRoster), value.Bool(listed.HasKey)))
	}
	return value.NewDict().With("settings", p.settings).With("grains", p.Grains).With("roster", roster).With("mine", mine)
}

// ModuleRoots returns the folders of Python that the settings name, each as an environment of its own.
func (p *Project) ModuleRoots() *fileroots.Roots {
	dirs := slices.Concat(p.Config.ModuleDirs, p.Config.StatesDirs, p.Config.GrainsDirs, p.Config.UtilsDirs, []string{p.Config.ExtensionModules})
	var roots []fileroots.Root
	for _, dir := range dirs {
		if dir != "" {
			roots = append(roots, fileroots.Root{Env: dir, Fs: p.Fs, Dir: p.Config.Beside(dir), Label: p.Config.Beside(dir)})
		}
	}
	return fileroots.New(roots...)
}

// Counterpart returns the name that a file of another version has in this one.
func (p *Project) Counterpart(other *Project, name string) string {
	if p.Config.Dir == other.Config.Dir {
		return name
	}
	if below, err := filepath.Rel(other.Config.Dir, name); err == nil && filepath.IsLocal(below) {
		return path.Join(p.Config.Dir, below)
	}
	return name
}
