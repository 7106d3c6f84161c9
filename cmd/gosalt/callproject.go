package main

import (
	"errors"
	"io"
	"log/slog"
	"path/filepath"

	"github.com/spf13/afero"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/internal/value"
)

// openProject opens the minion's folder or, with --directory, a project.
func (c *saltCall) openProject(fsys afero.Fs, stderr io.Writer) (*project.Project, error) {
	level, err := parseLogLevel(c.logLevel)
	if err != nil {
		return nil, err
	}
	options := c.projectOptions(stderr, level)
	overrides, flags := c.overrides()
	if c.directory == "" || c.flags.Changed("config-dir") {
		site, err := project.OpenMinion(fsys, absolute(c.configDir), overrides, options)
		if err != nil {
			return nil, err
		}
		flags = append(flags, "--config-dir="+absolute(c.configDir))
		site.Config.CallFlags = flags
		return site, nil
	}
	if len(c.fileRoots)+len(c.pillarRoots)+len(c.moduleDirs)+len(c.statesDirs) > 0 {
		return nil, errors.New("a project names its own directories of states, pillar and modules; leave out those flags, or give --config-dir")
	}
	site, err := project.Open(project.Layout{Fs: fsys, Dir: c.directory, Options: options})
	if err != nil {
		return nil, err
	}
	site.Config.IsProject = true
	site.Config.CallFlags = projectCallFlags(c.directory, c.id)
	return site, nil
}

func (c *saltCall) projectOptions(stderr io.Writer, level slog.Level) project.Options {
	isOneOff := !node.NeedsPillar(c.function) && c.function != "schedule.run_job"
	return project.Options{Log: newLogger(stderr, level), ShowSecrets: c.showSecrets, OneOff: isOneOff}
}

func projectCallFlags(dir, node string) []string {
	return []string{"--directory=" + absolute(dir), "--id=" + node}
}

// overrides returns the settings that the flags give, and those flags again as any folder would read them.
func (c *saltCall) overrides() (settings *value.Dict, flags []string) {
	folders := func(flag string, dirs []string) *value.List {
		list := value.NewList()
		for _, dir := range dirs {
			list.Append(value.Str(absolute(dir)))
			flags = append(flags, "--"+flag+"="+absolute(dir))
		}
		return list
	}
	settings = value.NewDict()
	if len(c.fileRoots) > 0 {
		settings.With("file_roots", value.NewDict().With("base", folders("file-root", c.fileRoots)))
	}
	if len(c.pillarRoots) > 0 {
		settings.With("pillar_roots", value.NewDict().With("base", folders("pillar-root", c.pillarRoots)))
	}
	if len(c.moduleDirs) > 0 {
		settings.With("module_dirs", folders("module-dirs", c.moduleDirs))
	}
	if len(c.statesDirs) > 0 {
		settings.With("states_dirs", folders("states-dir", c.statesDirs))
	}
	if c.id != "" {
		settings.With("id", value.Str(c.id))
		flags = append(flags, "--id="+c.id)
	}
	if c.local {
		settings.With("file_client", value.Str("local"))
		flags = append(flags, "--local")
	}
	return settings, flags
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // without a current folder, nothing is found there either
	return whole
}

// identify returns the node's name. For a call that applies states, it must be this machine's.
func (c *saltCall) identify(fsys afero.Fs, site *project.Project, applies bool) (string, error) {
	if site.Config.IsProject {
		id, err := site.One(fsys, c.id)
		if err != nil || !applies {
			return id, err
		}
		return id, site.CheckIdentity(fsys, id)
	}
	id, err := site.MinionID(fsys)
	if err != nil || !applies || c.id == "" {
		return id, err
	}
	plain := *c
	plain.id = ""
	own, err := plain.openProject(fsys, io.Discard)
	if err != nil {
		return id, nil // its settings work only with --id
	}
	return id, own.CheckIdentity(fsys, c.id)
}
