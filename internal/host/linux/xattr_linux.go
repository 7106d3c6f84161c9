package linux

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

func (f *files) Xattr(path host.Path, name host.Xattr) ([]byte, error) {
	dir, _, err := f.open(path.Dir(), unix.O_PATH|unix.O_DIRECTORY)
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	defer closeFD(dir)
	var data []byte
	err = entry{dir: dir, name: path.Base()}.pinned(func(fd int, info host.Info) (err error) {
		data, err = readXattr(fd, info, name)
		return err
	})
	if errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.ENOTTY) {
		return nil, nil
	}
	return data, posix.ReadError(path, err)
}

func readXattr(fd int, info host.Info, name host.Xattr) (data []byte, err error) {
	if name != host.InodeFlags {
		return sized(func(buffer []byte) (int, error) { return unix.Getxattr(procPath(fd), string(name), buffer) })
	}
	err = reopened(fd, info, func(fd int) error {
		flags, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		data = binary.LittleEndian.AppendUint32(nil, flags)
		return err
	})
	return data, err
}

func (f *files) SetXattr(path host.Path, file host.FileID, name host.Xattr, data []byte) error {
	return posix.Error("change the attributes of", path, f.at(path, func(e entry) error {
		return e.pinned(func(fd int, info host.Info) error {
			if info.ID != file {
				return posix.ErrSwapped
			}
			if info.Kind == host.File || info.Kind == host.Dir {
				defer f.unsynced.add(e.path)
			}
			return writeXattr(fd, info, name, data)
		})
	}))
}

func writeXattr(fd int, info host.Info, name host.Xattr, data []byte) error {
	switch {
	case name == host.InodeFlags:
		var flags [4]byte
		copy(flags[:], data)
		return reopened(fd, info, func(fd int) error {
			return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(binary.LittleEndian.Uint32(flags[:])))
		})
	case len(data) > 0:
		return unix.Setxattr(procPath(fd), string(name), data, 0)
	}
	if err := unix.Removexattr(procPath(fd), string(name)); !errors.Is(err, unix.ENODATA) {
		return err
	}
	return nil
}

// reopened gives use a descriptor that takes an ioctl. To a device's driver that would mean something else.
func reopened(pinned int, info host.Info, use func(fd int) error) error {
	if info.Kind != host.File && info.Kind != host.Dir {
		return unix.ENOTSUP
	}
	fd, err := unix.Open(procPath(pinned), forReading|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	return use(fd)
}
