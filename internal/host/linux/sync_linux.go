package linux

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// unsynced holds the files and folders whose changes may not be on disk yet. It keeps paths and no
// descriptors, because a program that is open for writing cannot be run.
type unsynced struct {
	mutex sync.Mutex
	paths map[host.Path]struct{}
	// flushing makes a Flush wait for one that has taken its paths.
	flushing sync.Mutex
	// failure outlasts the call that met it, since the kernel reports a lost write only once.
	failure error
}

func (u *unsynced) add(paths ...host.Path) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.paths == nil {
		u.paths = map[host.Path]struct{}{}
	}
	for _, path := range paths {
		u.paths[path] = struct{}{}
	}
}

func (u *unsynced) take() []host.Path {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	paths := slices.Sorted(maps.Keys(u.paths))
	u.paths = nil
	return paths
}

// Flush makes every write so far durable.
func (f *files) Flush() error {
	f.unsynced.flushing.Lock()
	defer f.unsynced.flushing.Unlock()
	for _, path := range slices.Backward(f.unsynced.take()) {
		if err := f.syncPath(path); err != nil && f.unsynced.failure == nil {
			f.unsynced.failure = posix.Error("sync", path, err)
		}
	}
	return f.unsynced.failure
}

func (f *files) syncPath(path host.Path) error {
	fd, err := f.openDirect(path, forReading)
	if err == nil {
		defer closeFD(fd)
		err = f.fsync(fd)
	}
	// What has been removed or replaced since needs no sync, and some things take none.
	for _, harmless := range []error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES, unix.ENXIO, unix.EINVAL} {
		if errors.Is(err, harmless) {
			return nil
		}
	}
	return err
}
