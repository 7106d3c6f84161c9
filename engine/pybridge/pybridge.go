// Package pybridge offers a formula's own Python as states, execution functions, grains and the renderer py.
// A formula's function wins over gosalt's of the same name, and can call gosalt's through __salt__ and __states__.
// One that neither has is borrowed from Salt or an extension, if the node's Python can import that.
package pybridge

import (
	"log/slog"
	"path"
	"slices"

	"github.com/spf13/afero"

	"gosalt/internal/minion/python"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
)

// NewSources finds the formulas' own modules, which need no sync step. fsys holds the folders that settings name.
func NewSources(fsys afero.Fs, settings *config.Config, files *fileroots.Roots, log *slog.Logger) *python.Sources {
	return python.NewSources(func(kind python.Kind) (folders []python.Folder) {
		for _, dir := range configured(settings, kind) {
			dir = settings.Beside(dir)
			folders = append(folders, python.Folder{Fs: fsys, Dir: dir, Label: dir})
		}
		envs := append([]string{"base"}, slices.DeleteFunc(files.Envs(), func(env string) bool { return env == "base" })...)
		if settings.Saltenv != "" {
			envs = []string{settings.Saltenv}
		}
		for _, env := range envs {
			for _, root := range files.Of(env) {
				name := "_" + string(kind)
				folders = append(folders, python.Folder{Fs: root.Fs, Dir: path.Join(root.Dir, name), Label: path.Join(root.Label, name)})
			}
		}
		// Salt's own syncing may have left stale copies there.
		if settings.ExtensionModules != "" {
			dir := path.Join(settings.Beside(settings.ExtensionModules), string(kind))
			folders = append(folders, python.Folder{Fs: fsys, Dir: dir, Label: dir})
		}
		return folders
	}, func(err error) { log.Warn("a formula's Python is left out: " + err.Error()) })
}

// configured lists the folders that the settings name for a kind of module.
func configured(settings *config.Config, kind python.Kind) (dirs []string) {
	for _, dir := range settings.ModuleDirs {
		dirs = append(dirs, path.Join(dir, string(kind)), path.Join(dir, "_"+string(kind)))
	}
	switch kind {
	case python.States:
		return append(dirs, settings.StatesDirs...)
	case python.Grains:
		return append(dirs, settings.GrainsDirs...)
	case python.Pillars:
		return append(dirs, settings.PillarDirs...)
	case python.Utils:
		return append(dirs, settings.UtilsDirs...)
	}
	return append(dirs, settings.ModuleDirs...)
}
