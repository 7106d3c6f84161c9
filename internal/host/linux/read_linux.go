package linux

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

const (
	// forReading keeps a named pipe from blocking the run.
	forReading = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY
	// maxUnsized bounds a file of /proc, which tells no size.
	maxUnsized = 32 << 20
)

func (f *files) Lstat(path host.Path) (host.Info, error) { return stat(path, unix.AT_SYMLINK_NOFOLLOW) }

func (f *files) Stat(path host.Path) (host.Info, error) { return stat(path, 0) }

func stat(path host.Path, flags int) (host.Info, error) {
	info, err := statAt(unix.AT_FDCWD, string(path), flags)
	if err != nil {
		return info, posix.ReadError(path, err)
	}
	info.Name = path.Base()
	return info, nil
}

func (f *files) Resolve(path host.Path) (host.Path, error) {
	if info, err := f.lstatDirect(path); err == nil && info.Kind != host.Symlink {
		return path, nil
	}
	place, err := f.follow(path)
	return place.Path, posix.ReadError(path, err)
}

func (f *files) ReadDir(path host.Path) ([]host.Info, error) {
	fd, _, err := f.open(path, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	defer closeFD(fd)
	names, err := readNames(fd)
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	infos := make([]host.Info, 0, len(names))
	for _, name := range names {
		info, err := lstatAt(fd, name)
		if err != nil {
			return nil, posix.ReadError(path, err)
		}
		if info.Kind != host.Absent {
			infos = append(infos, info)
		}
	}
	return infos, nil
}

func readNames(dir int) ([]string, error) {
	var names []string
	var buffer [8 << 10]byte
	for {
		length, err := unix.ReadDirent(dir, buffer[:])
		if err != nil || length == 0 {
			slices.Sort(names)
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:length], -1, names)
	}
}

// A small file is read at once, and a large one is held open.
func (f *files) Content(path host.Path) (host.Content, error) {
	fd, _, err := f.open(path, forReading)
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	info, err := describe(fd)
	if err == nil {
		err = posix.NotRegular(info)
	}
	if err == nil && info.Size > smallContent {
		return heldFile{file: os.NewFile(uintptr(fd), string(path)), size: info.Size}, nil
	}
	defer closeFD(fd)
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	data, err := readAll(fd, int(info.Size))
	return host.Bytes(data), posix.ReadError(path, err)
}

// readAll takes size as a hint, since the kernel's own files report a wrong one.
func readAll(fd, size int) ([]byte, error) {
	data := make([]byte, 0, max(size+1, 512))
	for len(data) <= maxUnsized {
		count, err := unix.Read(fd, data[len(data):cap(data)])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		data = data[:len(data)+count]
		if count == 0 || len(data) == size {
			return data, nil
		}
		data = slices.Grow(data, 512)
	}
	return nil, fmt.Errorf("it tells no size, and holds more than %d MiB", maxUnsized>>20)
}
