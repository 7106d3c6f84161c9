package overlay

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"syscall"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// entry is a name in a folder, and what is there.
type entry struct {
	folder *node
	// path holds no link.
	path host.Path
	old  *node
}

func (e entry) info() host.Info { return e.old.describe(e.path.Base()) }

// at calls change with the entry of path, and counts a write.
func (f *files) at(path host.Path, change func(entry) error) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	e, err := f.entry(path)
	if err != nil {
		return err
	}
	f.machine.writes.Add(1)
	return change(e)
}

func (f *files) entry(path host.Path) (entry, error) {
	folder, place, err := f.open(path.Dir())
	if err = cmp.Or(err, place.NotFolder()); err != nil {
		return entry{}, err
	}
	e := entry{folder: folder, path: place.Path.Join(path.Base())}
	e.old, err = f.find(e.path)
	return e, err
}

// link makes e a name of member, or of nothing.
func (f *files) link(e entry, member *node) {
	f.countLinks(e.old, -1)
	f.countLinks(member, +1)
	e.folder.set(e.path.Base(), member)
}

func (f *files) countLinks(file *node, difference int) {
	if file != nil && file.info.Kind != host.Dir {
		file.info.Links += difference
		f.remember(file)
	}
}

// remember keeps an altered file of the base for its other names.
func (f *files) remember(file *node) {
	if file.origin != "" && file.info.Kind != host.Dir {
		f.changed[file.info.ID] = file
	}
}

// create puts a new node at e, with the owner and mode that the system would give it, then attrs.
func (f *files) create(e entry, made *node, attrs host.Attrs) error {
	if err := cmp.Or(posix.NotReplaceable(e.info()), f.self.mayReplace(e.folder.info, e.info())); err != nil {
		return err
	}
	f.lastID.Inode++
	info := made.info
	info.ID, info.UID, info.GID, info.ModTime = f.lastID, f.self.uid, f.self.gid, time.Now()
	info.AccessTime, info.ChangeTime = info.ModTime, info.ModTime
	if e.folder.info.Mode&posix.SetGID != 0 {
		info.GID, info.Mode = e.folder.info.GID, posix.SetGID
	}
	switch {
	case info.Kind == host.Symlink:
		info.Mode = 0o777
	case attrs.Umask != nil:
		info.Mode = posix.Masked(info, *attrs.Umask)
	default:
		info.Mode = posix.Masked(info, f.Umask())
	}
	var err error
	made.info, err = f.self.change(info, attrs)
	if err == nil {
		f.passOn(e.folder, made)
		f.link(e, made)
	}
	return err
}

// PutFile keeps content itself, so a large file is never copied.
func (f *files) PutFile(path host.Path, content host.Content, attrs host.Attrs) error {
	return posix.Error("write", path, f.at(path, func(e entry) error {
		if e.info().Kind == host.File {
			// The real host reads the extended attributes that the new file inherits.
			if err := f.self.may(e.info(), read); err != nil {
				return err
			}
		}
		made := &node{info: host.Info{Kind: host.File, Size: content.Size()}, content: content}
		if e.info().Kind == host.File {
			made.xattrs = e.old.inherited()
		}
		return f.create(e, made, posix.Inheriting(e.info(), attrs))
	}))
}

func (f *files) PutDir(path host.Path, attrs host.Attrs) error {
	return posix.Error("create", path, f.at(path, func(e entry) error {
		if e.old != nil {
			return syscall.EEXIST
		}
		return f.create(e, &node{info: host.Info{Kind: host.Dir, Links: 2, Size: 4096}}, attrs)
	}))
}

func (f *files) PutSymlink(link host.Path, target string, attrs host.Attrs) error {
	return posix.Error("create", link, f.at(link, func(e entry) error {
		if target == "" {
			return syscall.ENOENT
		}
		return f.create(e, &node{info: host.Info{Kind: host.Symlink, Target: target, Size: int64(len(target))}}, attrs)
	}))
}

func (f *files) SetAttrs(path host.Path, attrs host.Attrs) error {
	return posix.Error("change", path, f.at(path, func(e entry) (err error) {
		switch {
		case e.old == nil:
			return syscall.ENOENT
		case attrs.Only != (host.FileID{}) && attrs.Only != e.old.info.ID:
			return posix.ErrSwapped
		}
		e.old.info, err = f.self.change(e.old.info, attrs)
		if err == nil {
			e.old.info.ChangeTime = time.Now()
		}
		if path != "/" {
			f.link(e, e.old)
		}
		return err
	}))
}

// between calls change with an entry that exists, and one that may be replaced.
func (f *files) between(from, to host.Path, change func(from, to entry) error) error {
	return f.at(from, func(source entry) error {
		if source.old == nil {
			return syscall.ENOENT
		}
		f.remember(source.old)
		target, err := f.entry(to)
		if err = cmp.Or(err, posix.NotReplaceable(target.info())); err != nil {
			return err
		}
		return change(source, target)
	})
}

func (f *files) PutHardlink(link, existing host.Path) error {
	return posix.Error("link "+string(existing)+" to", link, f.between(existing, link, func(from, to entry) error {
		switch {
		case from.info().Kind == host.Dir:
			return syscall.EISDIR
		case from.old == to.old:
			return nil
		}
		err := f.self.mayReplace(to.folder.info, to.info())
		if err == nil {
			f.link(to, from.old)
		}
		return err
	}))
}

func (f *files) Rename(from, to host.Path) error {
	return posix.Error("move "+string(from)+" to", to, f.between(from, to, func(from, to entry) error {
		switch {
		case from.path == to.path:
			return nil
		case from.path.Holds(to.path):
			return syscall.EINVAL
		}
		err := f.self.mayReplace(from.folder.info, from.info())
		if from.old != to.old {
			err = cmp.Or(err, f.self.mayReplace(to.folder.info, to.info()))
		}
		if from.info().Kind == host.Dir && from.folder != to.folder {
			err = cmp.Or(err, f.self.may(from.info(), write)) // Its entry for .. changes.
		}
		if err == nil {
			f.link(to, from.old)
			f.link(from, nil)
		}
		return err
	}))
}

func (f *files) Remove(path host.Path) error {
	if path == "/" {
		return posix.Error("remove", path, posix.ErrRoot)
	}
	err := f.at(path, f.remove)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return posix.Error("remove", path, err)
}

func (f *files) remove(e entry) error {
	if e.old == nil {
		return nil
	}
	if err := f.self.mayReplace(e.folder.info, e.info()); err != nil {
		return err
	}
	if e.info().Kind == host.Dir {
		members, err := f.list(e.old)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			// An earlier member may have been another name of this one.
			member := cmp.Or(f.changed[members[name].info.ID], members[name])
			if err := f.remove(entry{folder: e.old, path: e.path.Join(name), old: member}); err != nil {
				return err
			}
		}
	}
	f.link(e, nil)
	return nil
}
