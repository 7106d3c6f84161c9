package linux

import (
	"errors"
	"fmt"
	"hash/fnv"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// temporaryPrefix starts the name that a new file bears for the moment before it replaces another.
const temporaryPrefix = ".gosalt-new-"

// entry is a name in an open folder, and what was there when it was opened.
type entry struct {
	dir  int
	name string
	// path holds no link.
	path host.Path
	old  host.Info
}

// at calls change with the entry of path, and counts a write.
func (f *files) at(path host.Path, change func(entry) error) error {
	dir, parent, err := f.open(path.Dir(), unix.O_PATH|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer closeFD(dir)
	defer f.writes.Add(1)
	e := entry{dir: dir, name: path.Base(), path: parent.Join(path.Base())}
	if e.old, err = lstatAt(dir, e.name); err != nil {
		return err
	}
	return change(e)
}

// staged lets build make something under a temporary name, which then takes e's place in one step.
// What a killed run leaves is cleared by the next Lock, or by the next write of the same path.
func (f *files) staged(e entry, build func(temporary entry) error) error {
	sum := fnv.New64a()
	sum.Write([]byte(e.name))
	name := fmt.Sprintf("%s%016x", temporaryPrefix, sum.Sum64())
	temporary := entry{dir: e.dir, name: name, path: e.path.Dir().Join(name)}
	defer f.stagingLock(temporary.path)()
	f.noteTemporary(temporary.path)
	err := build(temporary)
	if errors.Is(err, unix.EEXIST) {
		err = removeAt(e.dir, name)
		if err == nil {
			err = build(temporary)
		}
	}
	if err == nil {
		err = moveOver(temporary, e)
	}
	if err != nil {
		_ = removeAt(e.dir, name)
		return err
	}
	f.unsynced.add(e.path.Dir())
	return nil
}

// stagingLock keeps parallel states that write one path from sharing its temporary name.
func (f *files) stagingLock(temporary host.Path) (unlock func()) {
	done := make(chan struct{})
	for {
		other, busy := f.staging.LoadOrStore(temporary, done)
		if !busy {
			return func() { f.staging.Delete(temporary); close(done) }
		}
		<-other.(chan struct{})
	}
}

// moveOver renames, also a folder over a file or link.
func moveOver(from, to entry) error {
	err := unix.Renameat(from.dir, from.name, to.dir, to.name)
	if errors.Is(err, unix.ENOTDIR) && to.old.Kind != host.Absent {
		err = unix.Renameat2(from.dir, from.name, to.dir, to.name, unix.RENAME_EXCHANGE)
		if err == nil {
			err = unix.Unlinkat(from.dir, from.name, 0)
		}
	}
	return err
}

func (f *files) PutDir(path host.Path, attrs host.Attrs) error {
	return posix.Error("create", path, f.at(path, func(e entry) error {
		if e.old.Kind != host.Absent {
			return unix.EEXIST
		}
		defer f.unsynced.add(e.path, e.path.Dir())
		if attrs == (host.Attrs{}) {
			return unix.Mkdirat(e.dir, e.name, 0o777)
		}
		// Where mkdir can give the whole mode, runs that hold no common lock, as for the journal's folder, cannot collide.
		if attrs.Mode != nil && attrs == (host.Attrs{Mode: attrs.Mode}) && *attrs.Mode&(f.Umask()|^host.Mode(0o777)) == 0 {
			if err := unix.Mkdirat(e.dir, e.name, uint32(*attrs.Mode)); err != nil {
				return err
			}
			return finish(e, host.Dir, attrs)
		}
		// A parent that a killed run left with the wrong owner would never be put right.
		return f.staged(e, func(temporary entry) error {
			if err := unix.Mkdirat(e.dir, temporary.name, 0o777); err != nil {
				return err
			}
			return finish(temporary, host.Dir, attrs)
		})
	}))
}

func (f *files) PutSymlink(link host.Path, target string, attrs host.Attrs) error {
	return posix.Error("create", link, f.at(link, func(e entry) error {
		if err := posix.NotReplaceable(e.old); err != nil {
			return err
		}
		return f.staged(e, func(temporary entry) error {
			if err := unix.Symlinkat(target, e.dir, temporary.name); err != nil {
				return err
			}
			return finish(temporary, host.Symlink, attrs)
		})
	}))
}

func (f *files) PutHardlink(link, existing host.Path) error {
	return posix.Error("link "+string(existing)+" to", link, f.between(existing, link, func(from, to entry) error {
		switch {
		case from.old.Kind == host.Dir:
			return unix.EISDIR
		case from.old.ID == to.old.ID:
			return nil
		}
		return f.staged(to, func(temporary entry) error { return unix.Linkat(from.dir, from.name, to.dir, temporary.name, 0) })
	}))
}

// between calls change with an entry that exists, and one that may be replaced.
func (f *files) between(from, to host.Path, change func(from, to entry) error) error {
	return f.at(from, func(source entry) error {
		if source.old.Kind == host.Absent {
			return unix.ENOENT
		}
		return f.at(to, func(target entry) error {
			if err := posix.NotReplaceable(target.old); err != nil {
				return err
			}
			// New content must be on disk before it takes the place of old, and while its path is known.
			if target.old.Kind != host.Absent || source.old.Kind == host.Dir {
				if err := f.Flush(); err != nil {
					return err
				}
			}
			return change(source, target)
		})
	})
}
