package file

import (
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/py/pattern"
)

// Glob returns the paths that match the name, as Python's glob does: a wildcard matches neither a slash
// nor a leading dot, and a folder that cannot be read holds nothing.
func (n Name) Glob(view host.View) ([]host.Path, error) {
	whole, err := n.On(view)
	if err != nil {
		return nil, err
	}
	paths := []host.Path{"/"}
	for step := range strings.SplitSeq(string(whole[1:]), "/") {
		var next []host.Path
		for _, dir := range paths {
			next = append(next, matchesInside(view, dir, step)...)
		}
		paths = next
	}
	return paths, nil
}

func matchesInside(view host.FileView, dir host.Path, glob string) (paths []host.Path) {
	if !pattern.IsGlob(glob) {
		if _, err := view.Lstat(dir.Join(glob)); err != nil {
			return nil
		}
		return []host.Path{dir.Join(glob)}
	}
	members, _ := view.ReadDir(dir)
	for _, member := range members {
		if (member.Name[0] != '.' || glob[0] == '.') && pattern.Glob(glob, member.Name) {
			paths = append(paths, dir.Join(member.Name))
		}
	}
	return paths
}
