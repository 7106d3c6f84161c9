package linux

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// files is the part of Host that deals with files. The kernel never follows a link for a read or a
// write: posix.Resolver does, and the path that it returns is opened with links forbidden, so that
// a link swapped in meanwhile fails the call.
type files struct {
	writes   *atomic.Uint64
	unsynced unsynced
	// staging maps each temporary path in use to a channel that closes when it is free.
	staging sync.Map
	// lock is the run's lock file, while it is held.
	lock atomic.Pointer[os.File]
	// noOpenat2 and noTmpfile select the ways of kernels before 5.6, and of file systems such as NFS.
	noOpenat2 atomic.Bool
	noTmpfile bool
	umask     func() host.Mode
	// fsync is a field so that tests can see what is synced when.
	fsync func(fd int) error
}

func newFiles(writes *atomic.Uint64) *files {
	return &files{writes: writes, umask: sync.OnceValue(readUmask), fsync: unix.Fsync}
}

func (f *files) Umask() host.Mode { return f.umask() }

// readUmask asks /proc, because umask(2) can read the mask only by changing it for all threads.
func readUmask() host.Mode {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nUmask:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	if mask, err := strconv.ParseUint(digits, 8, 12); err == nil {
		return host.Mode(mask)
	}
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return host.Mode(mask)
}

// open opens what path leads to under the link rule, and says where that is.
func (f *files) open(path host.Path, flags int) (int, host.Path, error) {
	fd, err := f.openDirect(path, flags)
	if !errors.Is(err, unix.ELOOP) {
		return fd, path, err
	}
	place, err := f.follow(path)
	if err == nil {
		err = place.Missing()
	}
	if err != nil {
		return -1, path, err
	}
	fd, err = f.openDirect(place.Path, flags)
	return fd, place.Path, err
}

func (f *files) follow(path host.Path) (posix.Place, error) {
	return posix.Resolver{Lstat: f.lstatDirect, Guard: true, Self: os.Geteuid()}.Follow(path)
}

// openDirect fails with ELOOP if the path holds a link. With O_PATH|O_NOFOLLOW the last name may be one.
func (f *files) openDirect(path host.Path, flags int) (int, error) {
	if !f.noOpenat2.Load() {
		how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS}
		fd, err := unix.Openat2(unix.AT_FDCWD, string(path), &how)
		// Older container runtimes answer EPERM to calls that they do not know.
		if !errors.Is(err, unix.ENOSYS) && !errors.Is(err, unix.EPERM) {
			return fd, err
		}
		f.noOpenat2.Store(true)
	}
	return openStepwise(path, flags)
}

func openStepwise(path host.Path, flags int) (int, error) {
	if path == "/" {
		return unix.Open("/", flags|unix.O_CLOEXEC, 0)
	}
	parent, err := openStepwise(path.Dir(), unix.O_PATH|unix.O_DIRECTORY)
	if err != nil {
		return -1, err
	}
	defer closeFD(parent)
	fd, err := unix.Openat(parent, path.Base(), flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOTDIR) {
		if info, _ := lstatAt(parent, path.Base()); info.Kind == host.Symlink {
			err = unix.ELOOP
		}
	}
	return fd, err
}

// lstatDirect reads a link's owner and target from one descriptor, so that they belong together.
func (f *files) lstatDirect(path host.Path) (host.Info, error) {
	fd, err := f.openDirect(path, unix.O_PATH|unix.O_NOFOLLOW)
	if err != nil {
		return host.OrAbsent(host.Info{}, err)
	}
	defer closeFD(fd)
	return describe(fd)
}

func describe(fd int) (host.Info, error) { return statAt(fd, "", unix.AT_EMPTY_PATH) }

// lstatAt describes a folder's member. Absence is no error.
func lstatAt(dir int, name string) (host.Info, error) {
	return host.OrAbsent(statAt(dir, name, unix.AT_SYMLINK_NOFOLLOW))
}

func statAt(dir int, name string, flags int) (host.Info, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(dir, name, &stat, flags); err != nil {
		return host.Info{}, err
	}
	info := host.Info{
		Name: name, Kind: host.Special, Mode: host.Mode(stat.Mode & 0o7777), UID: int(stat.Uid), GID: int(stat.Gid),
		Size: stat.Size, Links: int(stat.Nlink), ID: host.FileID{Device: stat.Dev, Inode: stat.Ino},
		ModTime: time.Unix(stat.Mtim.Unix()), AccessTime: time.Unix(stat.Atim.Unix()), ChangeTime: time.Unix(stat.Ctim.Unix()),
	}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.Kind = host.File
	case unix.S_IFDIR:
		info.Kind = host.Dir
	case unix.S_IFLNK:
		var target [unix.PathMax]byte
		length, err := unix.Readlinkat(dir, name, target[:])
		// /proc lists links that only their owner can read.
		if err != nil && !errors.Is(err, unix.EACCES) {
			return host.Info{}, err
		}
		info.Kind, info.Target = host.Symlink, string(target[:max(0, length)])
	}
	return info, nil
}

// closeFD closes a descriptor through which nothing was written.
func closeFD(fd int) { _ = unix.Close(fd) }

// procPath names a descriptor for the calls that take only a path.
func procPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
