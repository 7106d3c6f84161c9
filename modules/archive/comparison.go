package archive

import (
	"fmt"
	"path"
	"slices"

	"gosalt/internal/host"
)

// Comparison compares an archive's entries with what a destination holds.
type Comparison struct {
	// Missing is set if any entry is absent, and Overlaps if any file is present.
	Missing, Overlaps bool
	// NewDirs are the folders that are still to be made.
	NewDirs []string
	// Misfits are the entries whose place holds something of another kind.
	Misfits []string
	// Blocked are the links and files that stand where entries need a folder which the archive does not list.
	Blocked []string
}

// Inspect looks at the place of each entry, without following any link below destination.
func Inspect(view host.FileView, destination host.Path, entries []Entry) (Comparison, error) {
	s := comparer{view: view, destination: destination, listed: map[string]bool{}, folders: map[string]bool{".": true}}
	for _, entry := range entries {
		if entry.Kind == host.Dir {
			s.listed[entry.Path] = true
		}
	}
	for _, entry := range entries {
		if entry.Kind == host.Dir {
			s.isFolder(entry.Path)
		} else if kind := s.kindAt(entry.Path); kind != host.Absent && kind != entry.Kind {
			s.Misfits = append(s.Misfits, entry.Path)
		} else if kind == host.File {
			s.Overlaps = true
		}
	}
	slices.Sort(s.Misfits)
	return s.Comparison, s.err
}

// Obstruction returns the error for Blocked.
func (s Comparison) Obstruction(destination host.Path) error {
	if len(s.Blocked) == 0 {
		return nil
	}
	return fmt.Errorf("%s is a link or file, so members beneath it could be written outside the destination; remove it, or extract into the place that it leads to",
		destination.Join(s.Blocked[0]))
}

type comparer struct {
	Comparison
	view        host.FileView
	destination host.Path
	// listed holds the archive's own folders, and folders tells whether a path that was looked at is one.
	listed, folders map[string]bool
	err             error
}

func (s *comparer) kindAt(relative string) host.Kind {
	if !s.isFolder(path.Dir(relative)) || s.err != nil {
		s.Missing = true
		return host.Absent
	}
	var info host.Info
	info, s.err = host.OrAbsent(s.view.Lstat(s.destination.Join(relative)))
	s.Missing = s.Missing || info.Kind == host.Absent
	return info.Kind
}

func (s *comparer) isFolder(relative string) bool {
	if folder, seen := s.folders[relative]; seen {
		return folder
	}
	kind := s.kindAt(relative)
	s.folders[relative] = kind == host.Dir
	switch {
	case kind == host.Dir:
	case kind == host.Absent:
		s.NewDirs = append(s.NewDirs, relative)
	case s.listed[relative]:
		s.Misfits = append(s.Misfits, relative)
	default:
		s.Blocked = append(s.Blocked, relative)
	}
	return kind == host.Dir
}
