package linux

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// Lock makes this the only run, or fails at once if another is alive. The kernel frees the lock of a run that dies.
//
// The file holds the owner's process ID, then the temporary names that it has used and the commands that it
// has started, each ended by a zero byte. A run that ends well empties it; otherwise the next one waits for
// those commands, and removes what is left of those names.
func (h *Host) Lock(ctx context.Context, path host.Path) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := host.MakeDirs(h, path.Dir(), host.Attrs{}); err != nil {
		return nil, err
	}
	var file *os.File
	err = h.at(path, func(e entry) error {
		fd, err := unix.Openat(e.dir, e.name, unix.O_CREAT|unix.O_RDWR|unix.O_APPEND|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o600)
		file = os.NewFile(uintptr(fd), string(path))
		return err
	})
	if err != nil {
		return nil, posix.Error("lock", path, err)
	}
	if err := h.claim(ctx, file); err != nil {
		_ = file.Close()
		return nil, err
	}
	h.lock.Store(file)
	h.pruneCache()
	return func() {
		h.lock.Store(nil)
		_ = file.Truncate(0)
		// A child between fork and exec shares the descriptor, so closing alone might not unlock.
		_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
		_ = file.Close()
	}, nil
}

func (f *files) claim(ctx context.Context, lock *os.File) error {
	refusal := takeLock(lock)
	data, err := io.ReadAll(lock)
	records := strings.Split(string(data), "\x00")
	if errors.Is(refusal, unix.EWOULDBLOCK) {
		return fmt.Errorf("%w (process %s holds %s); try again when it has ended", ErrLocked, records[0], lock.Name())
	}
	if err = errors.Join(refusal, err); err != nil {
		return posix.Error("lock", host.Path(lock.Name()), err)
	}
	if err := awaitOrphans(ctx, records); err != nil {
		return err
	}
	for _, record := range records {
		if litter, err := host.ParsePath(record); err == nil && strings.HasPrefix(litter.Base(), temporaryPrefix) {
			_ = f.Remove(litter)
		}
	}
	if err := lock.Truncate(0); err != nil {
		return err
	}
	// A full disk must not stop the run that may be about to clear it.
	_, _ = fmt.Fprintf(lock, "%d\x00", os.Getpid())
	return nil
}

// takeLock outwaits a child of a killed run, which shares the lock until it has started its program.
func takeLock(lock *os.File) error {
	deadline := time.Now().Add(5 * time.Second)
	for {
		err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) || !isOwnerGone(lock) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func isOwnerGone(lock *os.File) bool {
	var owner int
	_, err := fmt.Fscan(io.NewSectionReader(lock, 0, 20), &owner)
	return err == nil && identityOf(fmt.Sprint(owner)) == ""
}

// noteTemporary tells the next run what to remove if this one is killed.
func (f *files) noteTemporary(path host.Path) {
	if lock := f.lock.Load(); lock != nil {
		_, _ = lock.WriteString(string(path) + "\x00")
	}
}
