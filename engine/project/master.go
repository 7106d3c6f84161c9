package project

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// masterFolder is a master's configuration.
type masterFolder struct {
	dir string
	// base is where relative paths start, which to Salt is the current folder.
	base string
	// pki is the setting pki_dir, and files are those of the settings.
	pki   string
	files []string
}

// IsMaster reports whether a folder holds a master's configuration. A masterless minion's beside it goes first.
func (l Layout) IsMaster(dir string) bool {
	if !l.has(dir, "master.d") && !l.hasFile(dir, "master") && !l.hasFile(dir, "roster") {
		return false
	}
	minion, _ := config.ReadMinion(l.Fs, dir) // one with faults is in nobody's way
	return minion.Field("file_client") != value.Str("local")
}

func (l Layout) hasFile(dir, name string) bool {
	info, err := l.Fs.Stat(path.Join(dir, name))
	return err == nil && !info.IsDir()
}

// masterIn returns the folder itself if it is a master's, or else the one that its Saltfile gives salt-ssh, or "".
func (l Layout) masterIn(dir string) string {
	if l.IsMaster(dir) {
		return dir
	}
	programs, _ := config.ReadMapping(l.Fs, path.Join(dir, "Saltfile"), "Saltfile") // Salt's programs report its faults
	options, _ := programs.Field("salt-ssh").(*value.Dict)
	named, _ := options.Field("config_dir").(value.Str)
	if named == "" || path.IsAbs(string(named)) {
		return string(named)
	}
	return path.Join(dir, string(named))
}

// OpenMaster opens what Salt's programs for many nodes work on: a master's configuration, or a project in its place.
// overrides are settings from the command line.
func OpenMaster(fsys afero.Fs, dir string, overrides *value.Dict, options Options) (*Project, error) {
	layout := Layout{Fs: fsys, Dir: dir, Options: options, overrides: overrides}
	if layout.isFolder(dir) {
		return Open(layout)
	}
	if !layout.has(dir, "master", "master.d", "roster") && overrides.Field("roster_file") == nil {
		return nil, diag.Errorf(diag.Pos{}, "%s has no master, master.d or roster", dir).Note("name the master's directory with --config-dir")
	}
	project, err := readMaster(fsys, &masterFolder{dir: dir, base: "."}, overrides)
	if err != nil {
		return nil, err
	}
	return project.finish(layout)
}

func readMaster(fsys afero.Fs, m *masterFolder, overrides *value.Dict) (*Project, error) {
	written, files, err := config.ReadMaster(fsys, m.dir)
	if err != nil {
		return nil, err
	}
	m.files = files
	for _, entry := range overrides.Entries() {
		written.Put(entry)
	}
	if err := m.locateAll(written); err != nil {
		return nil, err
	}
	// These describe the master's own machine and process.
	for _, name := range []string{"id", "root_dir", "master", "file_client", "grains"} {
		written.Delete(value.Str(name))
	}
	project, err := newProject(fsys, overSaltDefaults(written), m.dir)
	if err != nil {
		return nil, err
	}
	project.Origin = "the master's configuration in " + m.dir
	project.master = m
	project.Grains = value.NewDict()
	reclass := project.Config.MasterTops.Entry(value.Str("reclass"))
	project.Pillar.OmitApplications = reclass.Value == nil
	if reclass.Value != nil && len(project.Pillar.Models) == 0 {
		return nil, diag.Errorf(reclass.Pos, "reclass in master_tops without reclass in ext_pillar is %w", args.ErrUnsupported)
	}
	return project, nil
}

// locateAll finds the keys, and rewrites the relative paths of the settings to start at their folder.
func (m *masterFolder) locateAll(settings *value.Dict) error {
	var given struct {
		RootDir string `salt:"root_dir"`
		PKI     string `salt:"pki_dir"`
	}
	if err := args.Pick(&given, settings); err != nil {
		return err
	}
	root := strings.TrimSuffix(given.RootDir, "/")
	switch {
	case root == "" && given.PKI == "":
		m.pki = path.Join(m.dir, "pki/master")
	case root == "" || strings.HasPrefix(given.PKI, root+"/"):
		m.pki = m.locate(given.PKI)
	default:
		m.pki = m.locate(path.Join(root, cmp.Or(given.PKI, config.SaltDir+"/pki/master")))
	}
	for _, name := range []string{"file_roots", "pillar_roots", "gpg_keydir", "roster_file"} {
		if entry := settings.Entry(value.Str(name)); entry.Value != nil {
			entry.Value = m.rebase(entry.Value, 0)
			settings.Put(entry)
		}
	}
	return nil
}

func (m *masterFolder) locate(file string) string {
	if path.IsAbs(file) {
		return file
	}
	return path.Join(m.base, file)
}

// rebase takes a path, or environments with their lists of them.
func (m *masterFolder) rebase(given value.Value, depth int) value.Value {
	if depth > 2 {
		return given
	}
	switch given := given.(type) {
	case *value.Dict:
		rebased := value.NewDict()
		for _, entry := range given.Entries() {
			entry.Value = m.rebase(entry.Value, depth+1)
			rebased.Put(entry)
		}
		return rebased
	case *value.List:
		rebased := value.NewList()
		for _, item := range given.Items {
			rebased.Append(m.rebase(item, depth+1))
		}
		return rebased
	case value.Str:
		from, _ := filepath.Abs(m.dir)
		to, _ := filepath.Abs(m.locate(string(given)))
		if relative, err := filepath.Rel(from, to); err == nil && !path.IsAbs(string(given)) {
			return value.Str(relative)
		}
	}
	return given
}

// IsMaster reports whether the settings are a master's.
func (p *Project) IsMaster() bool { return p.master != nil }
