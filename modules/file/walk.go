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

// Steps are changes that have been worked out, to be made in order.
type Steps []func(host.Host) error

// Add appends a change.
func (s *Steps) Add(step func(host.Host) error) { *s = append(*s, step) }

// Remove appends the removal of a path.
func (s *Steps) Remove(path host.Path) {
	s.Add(func(h host.Host) error { return h.Remove(path) })
}

// SetAttrs appends a change of attributes.
func (s *Steps) SetAttrs(path host.Path, attrs host.Attrs) {
	s.Add(func(h host.Host) error { return h.SetAttrs(path, attrs) })
}

// Run makes the changes, up to the first that fails.
func (s Steps) Run(h host.Host) error {
	for _, step := range s {
		if err := step(h); err != nil {
			return err
		}
	}
	return nil
}
