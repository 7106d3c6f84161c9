package repo

import (
	"path"
	"slices"

	"gosalt/internal/host"
)

// Files returns those that the repository and its key are written to, apart from the distribution's sources.list.
// It asks the machine nothing: the name tells apt from the others.
func (r Repository) Files() []host.Path {
	var files []host.Path
	if r.File != "" && r.File != mainList {
		files = append(files, r.File)
	}
	if archive, err := parsePPA(r.givenPPA(), r.PPAAuth); err == nil {
		return append(files, archive.keyFile(), archive.loginFile())
	}
	wanted, err := r.wantedSource()
	switch {
	case err != nil && r.File == "":
		return []host.Path{reposDir(host.DNF).Join(r.Name + ".repo"), reposDir(host.Zypper).Join(r.Name + ".repo")}
	case err != nil:
		return files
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
