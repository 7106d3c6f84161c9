package acl

import (
	"fmt"
	"maps"

	"gosalt/internal/host"
)

// file is a path with its ACLs.
type file struct {
	path             host.Path
	info             host.Info
	access, defaults list
}

// read returns what a path leads to and, with recurse, what is below. Recursion leaves out links, and
// files that also have a name outside.
func read(view host.View, path host.Path, recurse bool) ([]file, error) {
	resolved, err := view.Resolve(path)
	if err != nil {
		return nil, err
	}
	info, err := host.OrAbsent(view.Lstat(resolved))
	if err != nil {
		return nil, err
	}
	if info.Kind == host.Absent {
		return nil, host.Missing("%s does not exist", path)
	}
	var below []host.Member
	if recurse && info.Kind == host.Dir {
		if below, err = host.Tree(view, resolved, -1); err != nil {
			return nil, err
		}
	}
	var files []file
	for _, member := range append([]host.Member{{Path: resolved, Info: info}}, below...) {
		if member.Kind == host.Symlink || member.Shared {
			continue
		}
		found, err := readFile(view, member)
		if err != nil {
			return nil, err
		}
		files = append(files, found)
	}
	return files, nil
}

func readFile(view host.View, member host.Member) (found file, err error) {
	found = file{path: member.Path, info: member.Info, defaults: list{}}
	found.access, err = readList(view, member.Path, host.AccessACL)
	if err != nil {
		return file{}, err
	}
	found.access.follow(member.Mode)
	if member.Kind == host.Dir {
		found.defaults, err = readList(view, member.Path, host.DefaultACL)
	}
	return found, err
}

func readList(view host.View, path host.Path, name host.Xattr) (list, error) {
	data, err := view.Xattr(path, name)
	if err != nil {
		return nil, err
	}
	entries, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return entries, nil
}

func (f file) clone() file {
	f.access = maps.Clone(f.access)
	f.defaults = maps.Clone(f.defaults)
	return f
}

// wipe leaves the owning group no more than the mask let it have.
func (f *file) wipe() {
	limit, masked := f.access[subject{class: mask}]
	f.access = f.access.base()
	if masked {
		f.access[subject{class: owningGroup}] &= limit
	}
	f.defaults = list{}
}

func (f file) equals(other file) bool {
	return maps.Equal(f.access, other.access) && maps.Equal(f.defaults, other.defaults)
}

// write changes the lists that differ from old's.
func (f file) write(h host.Host, old file) error {
	if !maps.Equal(f.defaults, old.defaults) {
		if err := h.SetXattr(f.path, f.info.ID, host.DefaultACL, f.defaults.encode()); err != nil {
			return err
		}
	}
	if maps.Equal(f.access, old.access) {
		return nil
	}
	if err := h.SetXattr(f.path, f.info.ID, host.AccessACL, f.access.encode()); err != nil {
		return err
	}
	// The kernel has done this by itself, and a simulation has not.
	return h.SetAttrs(f.path, host.Attrs{Mode: new(f.access.mode(f.info.Mode)), Only: f.info.ID})
}
