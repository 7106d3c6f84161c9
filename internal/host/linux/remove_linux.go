package linux

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

func (f *files) Remove(path host.Path) error {
	if path == "/" {
		return posix.Error("remove", path, posix.ErrRoot)
	}
	err := f.at(path, func(e entry) error {
		if e.old.Kind == host.Absent {
			return nil
		}
		defer f.unsynced.add(e.path.Dir())
		return removeAt(e.dir, e.name)
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	return posix.Error("remove", path, err)
}

// removeAt enters only a folder that is in the way by its members; a mount point answers EBUSY first.
func removeAt(dir int, name string) error {
	err := unix.Unlinkat(dir, name, 0)
	if errors.Is(err, unix.EISDIR) {
		err = unix.Unlinkat(dir, name, unix.AT_REMOVEDIR)
	}
	if errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST) {
		if err = removeMembers(dir, name); err != nil {
			return err
		}
		err = unix.Unlinkat(dir, name, unix.AT_REMOVEDIR)
	}
	switch {
	case errors.Is(err, unix.ENOENT):
		return nil
	case errors.Is(err, unix.EBUSY):
		return fmt.Errorf("%s is a mount point: %w", name, err)
	}
	return err
}

func removeMembers(parent int, name string) error {
	dir, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOTDIR) {
		return posix.ErrSwapped
	}
	if err != nil {
		return err
	}
	defer closeFD(dir)
	names, err := readNames(dir)
	for i := 0; err == nil && i < len(names); i++ {
		err = removeAt(dir, names[i])
	}
	return err
}

func (f *files) Rename(from, to host.Path) error {
	return posix.Error("move "+string(from)+" to", to, f.between(from, to, func(from, to entry) error {
		defer f.unsynced.add(from.path.Dir(), to.path.Dir(), to.path)
		switch {
		case from.path == to.path:
			return nil
		case from.old.ID == to.old.ID: // rename(2) would keep both names.
			return unix.Unlinkat(from.dir, from.name, 0)
		}
		if err := moveOver(from, to); !errors.Is(err, unix.EXDEV) {
			return err
		}
		return f.moveAcross(from, to)
	}))
}

// moveAcross copies to another file system, and removes the original once the copy is durable.
func (f *files) moveAcross(from, to entry) error {
	if from.path.Holds(to.path) {
		return unix.EINVAL
	}
	err := f.staged(to, func(temporary entry) error {
		if err := removeAt(temporary.dir, temporary.name); err != nil {
			return err
		}
		if err := f.copyTree(from.path, from.old, temporary.path); err != nil {
			return err
		}
		return f.Flush()
	})
	if err == nil {
		err = f.Flush()
	}
	if err != nil {
		return err
	}
	return removeAt(from.dir, from.name)
}

func (f *files) copyTree(from host.Path, info host.Info, to host.Path) error {
	attrs := host.Attrs{Mode: &info.Mode, UID: &info.UID, GID: &info.GID, ModTime: info.ModTime}
	switch info.Kind {
	case host.Symlink:
		return f.PutSymlink(to, info.Target, attrs)
	case host.Dir:
		members, err := f.ReadDir(from)
		if err == nil {
			err = f.PutDir(to, host.Attrs{Mode: new(host.Mode(0o700))})
		}
		for i := 0; err == nil && i < len(members); i++ {
			err = f.copyTree(from.Join(members[i].Name), members[i], to.Join(members[i].Name))
		}
		if err != nil {
			return err
		}
		return f.SetAttrs(to, attrs)
	}
	content, err := f.Content(from)
	if err != nil {
		return err
	}
	return f.PutFile(to, content, attrs)
}
