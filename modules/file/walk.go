package file

import (
	"errors"
	"io/fs"
	"strings"

	"gosalt/internal/host"
)

// Member is an entry below a folder.
type Member struct {
	host.Info
	Path host.Path
	// Relative is the path from the top of the walk.
	Relative string
}

// Depth is 0 for the top folder's own members.
func (m Member) Depth() int { return strings.Count(m.Relative, "/") }

// Walk visits all below top, each folder before its members, and never follows a link below top.
// A visit that returns fs.SkipDir keeps it out of that folder.
func Walk(view host.FileView, top host.Path, visit func(Member) error) error {
	return walk(view, top, "", visit)
}

func walk(view host.FileView, dir host.Path, prefix string, visit func(Member) error) error {
	infos, err := view.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, info := range infos {
		member := Member{Info: info, Path: dir.Join(info.Name), Relative: prefix + info.Name}
		err := visit(member)
		if err == nil && info.Kind == host.Dir {
			err = walk(view, member.Path, member.Relative+"/", visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}
