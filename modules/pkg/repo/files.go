package repo

import (
	"cmp"
	"path"
	"slices"

	"gosalt/internal/host"
)

// Files returns those that the repository and its key are written to, apart from the distribution's sources.list.
// It asks the machine nothing: the name tells apt from dnf.
func (r Repository) Files() []host.Path {
	wanted, err := r.wantedSource()
	if err != nil {
		return []host.Path{cmp.Or(r.File, reposDir.Join(r.Name+".repo"))}
	}
	var files []host.Path
	if r.File != "" && r.File != mainList {
		files = append(files, r.File)
	}
	if r.suppliesKey() {
		file, _ := keyFile(wanted)
		files = append(files, file)
	}
	return files
}

// IsList reports whether a file is named as one that holds repositories.
func IsList(file host.Path) bool {
	return slices.Contains([]string{".list", ".sources", ".repo"}, path.Ext(string(file)))
}
