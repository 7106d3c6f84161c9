package kitchen

import (
	"cmp"
	"path"
	"slices"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// Suite is one suite on one system.
type Suite struct {
	// System is empty if the file has no platform that is simulated.
	Name, System string
	// ID is the node's name, or empty.
	ID     string
	Grains *value.Dict
	// Top is the top file's data, if the suite has any.
	Top    *value.Dict
	Pillar []fileroots.Root
}

// provisioner holds the settings of salt_solo that decide what is applied.
type provisioner struct {
	Name         string        `salt:"name"`
	ID           string        `salt:"salt_minion_id"`
	Grains       *value.Dict   `salt:"grains"`
	Top          *value.Dict   `salt:"state_top"`
	Pillars      *value.Dict   `salt:"pillars"`
	Files        *value.Dict   `salt:"pillars_from_files"`
	OlderFiles   *value.Dict   `salt:"pillars-from-files"`
	Directories  []value.Value `salt:"pillars_from_directories"`
	Dependencies []value.Value `salt:"dependencies"`
	VendorPath   string        `salt:"vendor_path"`
}

// provision adds a suite, unless it cannot be simulated.
func (r *reader) provision(suite Suite, settings *value.Dict) error {
	var p provisioner
	if err := bindKnown(&p, settings); err != nil {
		return err
	}
	if p.Name != "salt_solo" {
		r.skip(settings.Entry(value.Str("name")).Pos.Or(r.source.At(1)), "only the suites of the provisioner salt_solo are checked")
		return nil
	}
	for _, key := range []string{"is_file_root", "state_collection", "local_salt_root", "remote_states", "state_top_from_file"} {
		if entry := settings.Entry(value.Str(key)); value.Truth(entry.Value) {
			r.skip(entry.Pos, "%s is not supported, so the suites that have it are not checked", key)
			return nil
		}
	}
	if err := r.addRoots(p); err != nil {
		return diag.At(settings.Entry(value.Str("dependencies")).Pos, err)
	}
	suite.ID = p.ID
	suite.Grains = p.Grains
	suite.Top = p.Top
	// Kitchen writes the folders first, then the file's own pillars, then the files: the last wins.
	for _, entry := range cmp.Or(p.OlderFiles, p.Files).Entries() {
		file := r.locate(value.Text(entry.Value))
		if _, err := r.fsys.Stat(file); err != nil {
			r.skip(entry.Pos, "the suite %s is not checked, for lack of its pillar: %w", suite.Name, err)
			return nil
		}
		suite.Pillar = append(suite.Pillar, fileroots.Root{Env: "base", Fs: r.fsys, Dir: file, Label: file, As: value.Text(entry.Key)})
	}
	written, err := r.writtenPillars(p.Pillars)
	if err != nil {
		return err
	}
	suite.Pillar = append(suite.Pillar, written)
	for _, given := range slices.Backward(p.Directories) {
		if pair, isPair := given.(*value.Dict); isPair {
			given = pair.Field("source")
		}
		folder := r.locate(value.Text(given))
		suite.Pillar = append(suite.Pillar, fileroots.Root{Env: "base", Fs: r.fsys, Dir: folder, Label: folder})
	}
	r.Suites = append(r.Suites, suite)
	return nil
}

func (r *reader) locate(written string) string {
	if path.IsAbs(written) {
		return written
	}
	return path.Join(r.dir, written)
}

// writtenPillars makes files of those that stand in kitchen.yml itself.
func (r *reader) writtenPillars(pillars *value.Dict) (fileroots.Root, error) {
	root := fileroots.Root{Env: "base", Fs: afero.NewMemMapFs(), Dir: "/", Label: r.source.Name + "#pillars"}
	for _, entry := range pillars.Entries() {
		text, err := pyyaml.Dump(entry.Value, pyyaml.Options{KeepOrder: true, AllowUnicode: true, Width: -1})
		if err == nil {
			err = afero.WriteFile(root.Fs, path.Join(root.Dir, value.Text(entry.Key)), []byte(text), 0o600)
		}
		if err != nil {
			return root, diag.At(entry.Pos, err)
		}
	}
	return root, nil
}

// addRoots leaves out what Kitchen would download, and a folder that cannot be read. Whatever needs such a formula names it.
func (r *reader) addRoots(p provisioner) error {
	folders := []string{p.VendorPath}
	for _, given := range p.Dependencies {
		dependency, ok := given.(*value.Dict)
		if !ok {
			return args.Mismatch("a mapping with a name", given)
		}
		if folder := dependency.Field("path"); !value.IsNone(folder) {
			folders = append(folders, value.Text(folder))
		}
	}
	for _, written := range folders {
		folder := r.locate(written)
		if isDir, _ := afero.IsDir(r.fsys, folder); isDir && written != "" && !slices.Contains(r.Roots, folder) {
			r.Roots = append(r.Roots, folder)
		}
	}
	return nil
}
