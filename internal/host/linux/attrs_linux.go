package linux

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

func (f *files) SetAttrs(path host.Path, attrs host.Attrs) error {
	return posix.Error("change", path, f.at(path, func(e entry) error {
		return e.pinned(func(fd int, info host.Info) error {
			if attrs.Only != (host.FileID{}) && attrs.Only != info.ID {
				return posix.ErrSwapped
			}
			if info.Kind == host.File || info.Kind == host.Dir {
				defer f.unsynced.add(e.path)
			}
			return setAttrs(fd, info, attrs)
		})
	}))
}

// pinned calls use with a descriptor of the entry itself, which no rename can turn into another file.
func (e entry) pinned(use func(fd int, info host.Info) error) error {
	fd, err := unix.Openat(e.dir, e.name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	info, err := describe(fd)
	if err != nil {
		return err
	}
	return use(fd, info)
}

// finish gives a folder or link that was just made its attributes.
func finish(e entry, kind host.Kind, attrs host.Attrs) error {
	return e.pinned(func(fd int, made host.Info) error {
		if made.Kind != kind {
			return posix.ErrSwapped
		}
		return setAttrs(fd, made, masked(made, attrs))
	})
}

// masked turns the Umask of a new path into its mode.
func masked(made host.Info, attrs host.Attrs) host.Attrs {
	if attrs.Mode == nil && attrs.Umask != nil {
		attrs.Mode = new(posix.Masked(made, *attrs.Umask))
	}
	return attrs
}

// setAttrs changes what differs. On the way, nobody has more access than before or after.
func setAttrs(fd int, now host.Info, attrs host.Attrs) error {
	want := posix.Changed(now, attrs)
	if !posix.SameOwner(now, want) {
		shared := now.Mode & want.Mode &^ (posix.SetUID | posix.SetGID)
		if shared != now.Mode {
			if err := chmod(fd, shared); err != nil {
				return err
			}
		}
		if err := unix.Fchownat(fd, "", want.UID, want.GID, unix.AT_EMPTY_PATH); err != nil {
			return errors.Join(err, changeMode(fd, shared, now.Mode))
		}
		now.Mode = shared
	}
	if err := changeMode(fd, now.Mode, want.Mode); err != nil || attrs.ModTime.IsZero() {
		return err
	}
	moment, err := unix.TimeToTimespec(attrs.ModTime)
	if err != nil {
		return err
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, procPath(fd), []unix.Timespec{moment, moment}, 0)
}

func changeMode(fd int, now, want host.Mode) error {
	if now == want {
		return nil
	}
	return chmod(fd, want)
}

// chmod takes an O_PATH descriptor too, which fchmod refuses.
func chmod(fd int, mode host.Mode) error {
	err := unix.Fchmod(fd, uint32(mode))
	if errors.Is(err, unix.EBADF) {
		err = unix.Chmod(procPath(fd), uint32(mode))
	}
	if errors.Is(err, unix.ENOENT) { // A chroot may have no /proc.
		err = unix.Fchmodat(fd, "", uint32(mode), unix.AT_EMPTY_PATH)
	}
	return err
}

// copyXattrs gives a new file the ACL, SELinux label and other extended attributes of the one that it replaces.
func copyXattrs(from entry, to int) error {
	source, err := unix.Openat(from.dir, from.name, forReading|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(source)
	list, err := sized(func(buffer []byte) (int, error) { return unix.Flistxattr(source, buffer) })
	if errors.Is(err, unix.ENOTSUP) {
		return nil
	}
	if err != nil {
		return err
	}
	// The folder's default ACL may have given the new file one that the old did not have.
	_ = unix.Fremovexattr(to, string(host.AccessACL))
	names := strings.Split(string(list), "\x00")
	// The ACL follows the user's attributes, as it may take away the right to write them.
	slices.Sort(names)
	for _, name := range slices.Backward(names) {
		// IMA and EVM sign the old content.
		if name == "" || name == "security.ima" || name == "security.evm" {
			continue
		}
		data, err := sized(func(buffer []byte) (int, error) { return unix.Fgetxattr(source, name, buffer) })
		if err == nil {
			err = unix.Fsetxattr(to, name, data, 0)
		}
		if err != nil && !errors.Is(err, unix.ENOTSUP) {
			return fmt.Errorf("keeping its attribute %s: %w", name, err)
		}
	}
	return nil
}

// sized runs a call that tells the size of its answer when given no buffer.
func sized(call func([]byte) (int, error)) ([]byte, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = call(buffer)
	return buffer[:max(0, size)], err
}
