package linux

import (
	"cmp"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

func (f *files) PutFile(path host.Path, content host.Content, attrs host.Attrs) error {
	return posix.Error("write", path, f.at(path, func(e entry) error {
		if err := posix.NotReplaceable(e.old); err != nil {
			return err
		}
		attrs := posix.Inheriting(e.old, attrs)
		err := f.putWhole(e, content, attrs)
		if err == nil && e.old.Kind == host.Absent {
			f.unsynced.add(e.path, e.path.Dir())
		}
		if err == nil || e.old.Kind != host.File {
			return err
		}
		// A file that is mounted by itself, as /etc/hosts is in a container, cannot be replaced.
		if kernel := isKernelFolder(e.dir); kernel || errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EROFS) {
			return f.putInPlace(e, content, attrs, kernel)
		}
		return err
	}))
}

// putWhole fills a file that has no name yet, so that nobody sees a part of it, even after a kill.
func (f *files) putWhole(e entry, content host.Content, attrs host.Attrs) error {
	mode := uint32(0o666)
	if attrs.Mode != nil || attrs.Umask != nil {
		mode = 0o600
	}
	fd, err := -1, error(unix.EOPNOTSUPP)
	if !f.noTmpfile {
		fd, err = unix.Openat(e.dir, ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, mode)
	}
	if errors.Is(err, unix.EOPNOTSUPP) {
		return f.staged(e, func(temporary entry) error {
			fd, err := unix.Openat(e.dir, temporary.name, unix.O_CREAT|unix.O_EXCL|unix.O_WRONLY|unix.O_CLOEXEC, mode)
			if err != nil {
				return err
			}
			return cmp.Or(f.fill(fd, e, content, attrs), unix.Close(fd))
		})
	}
	if err != nil {
		return err
	}
	err = f.fill(fd, e, content, attrs)
	if err == nil {
		err = f.name(fd, e)
	}
	return cmp.Or(err, unix.Close(fd))
}

func (f *files) fill(fd int, e entry, content host.Content, attrs host.Attrs) error {
	if err := copyContent(descriptor(fd), content); err != nil {
		return err
	}
	made, err := describe(fd)
	if err != nil {
		return err
	}
	attrs = masked(made, attrs)
	if e.old.Kind == host.File {
		// The owner comes first, as chown drops capabilities, and the mode last, as an ACL sets it.
		if err := setAttrs(fd, made, host.Attrs{UID: attrs.UID, GID: attrs.GID}); err != nil {
			return err
		}
		if err := copyXattrs(e, fd); err != nil {
			return err
		}
		if made, err = describe(fd); err != nil {
			return err
		}
	}
	if err := setAttrs(fd, made, attrs); err != nil {
		return err
	}
	// Flush opens files again, which it cannot do with one that its owner may not read.
	defer await(attrs)
	if e.old.Kind != host.Absent || posix.Changed(made, attrs).Mode&0o400 == 0 {
		return f.fsync(fd)
	}
	// Starting to write now lets one commit of the file system's journal serve the whole batch.
	_ = unix.SyncFileRange(fd, 0, 0, unix.SYNC_FILE_RANGE_WRITE)
	return nil
}

func await(attrs host.Attrs) {
	if attrs.After != nil {
		attrs.After.Wait()
	}
}

// name gives a finished O_TMPFILE file its place.
func (f *files) name(fd int, e entry) error {
	link := func(to entry) error {
		err := unix.Linkat(fd, "", to.dir, to.name, unix.AT_EMPTY_PATH)
		if errors.Is(err, unix.ENOENT) { // Before Linux 6.10, that call is root's alone.
			err = unix.Linkat(unix.AT_FDCWD, procPath(fd), to.dir, to.name, unix.AT_SYMLINK_FOLLOW)
		}
		return err
	}
	if e.old.Kind == host.Absent {
		err := link(e)
		if err == nil {
			announce(fd, e)
		}
		if !errors.Is(err, unix.EEXIST) {
			return err
		}
		if err := f.fsync(fd); err != nil {
			return err
		}
	}
	return f.staged(e, link)
}

// announce tells programs that watch a folder that a new file is written. A link only shows as its creation,
// which those such as containerd pass over, as they expect the content to follow. The file is in place
// whether or not this works.
func announce(file int, e entry) {
	var stat unix.Stat_t
	if unix.Fstat(file, &stat) == nil {
		// Setting only this time counts as a write, even if it stays the same.
		times := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, stat.Mtim}
		_ = unix.UtimesNanoAt(e.dir, e.name, times, unix.AT_SYMLINK_NOFOLLOW)
	}
	if fd, err := unix.Openat(e.dir, e.name, unix.O_WRONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		closeFD(fd)
	}
}

// putInPlace overwrites a file that cannot be replaced. A kernel's file takes its value in one write.
func (f *files) putInPlace(e entry, content host.Content, attrs host.Attrs, kernel bool) error {
	await(attrs)
	fd, err := unix.Openat(e.dir, e.name, unix.O_WRONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	if now, err := describe(fd); err != nil || now.ID != e.old.ID {
		return cmp.Or(err, posix.ErrSwapped)
	}
	// The content may stream from this very file, or fail half way.
	reader, err := content.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	if content, err = spool(reader, ""); err != nil {
		return err
	}
	if kernel {
		return cmp.Or(setAttrs(fd, e.old, attrs), copyContent(descriptor(fd), content))
	}
	// Space is claimed first, so that a full disk leaves the old content.
	if err := unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, 0, content.Size()); errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	if err := setAttrs(fd, e.old, attrs); err != nil {
		return err
	}
	if err := copyContent(descriptor(fd), content); err != nil {
		return err
	}
	return cmp.Or(unix.Ftruncate(fd, content.Size()), f.fsync(fd))
}

func isKernelFolder(dir int) bool {
	var system unix.Statfs_t
	if unix.Fstatfs(dir, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.CGROUP_SUPER_MAGIC, unix.CGROUP2_SUPER_MAGIC,
		unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC, unix.SECURITYFS_MAGIC, unix.SELINUX_MAGIC, unix.BINFMTFS_MAGIC:
		return true
	}
	return false
}

// descriptor writes without the system calls that an os.File adds.
type descriptor int

func (d descriptor) Write(data []byte) (int, error) {
	for written := 0; written < len(data); {
		count, err := unix.Write(int(d), data[written:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return written, err
		}
		written += max(0, count)
	}
	return len(data), nil
}

// namelessFile returns a private file that vanishes with its descriptor: on disk if a folder allows it.
func namelessFile(preferred host.Path) (*os.File, error) {
	for _, dir := range []string{string(preferred), os.Getenv("TMPDIR"), "/var/tmp", "/tmp"} {
		if fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o600); err == nil {
			return os.NewFile(uintptr(fd), "a temporary file in "+dir), nil
		}
	}
	fd, err := unix.MemfdCreate("gosalt", unix.MFD_CLOEXEC)
	return os.NewFile(uintptr(fd), "a file in memory"), err
}
