package linux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// A shadow tool takes the kernel's lock of lckpwdf(3), and then makes FILE.lock for each file, holding its process
// ID. Those outlive a kill, and block every later tool if the ID is then a zombie's or has been used again.
const (
	accountLock = "/etc/.pwd.lock"
	// accountLockWait is lckpwdf's own.
	accountLockWait = 15 * time.Second
)

func accountFiles() []string {
	return []string{"passwd", "shadow", "group", "gshadow", "subuid", "subgid"}
}

func (h *Host) MendUser(ctx context.Context, name string, added *host.NewUser) error {
	return posix.AccountError("finish user", name, h.mend(ctx, func() error { return posix.MendUserFiles(h, name, added) }))
}

func (h *Host) MendGroup(ctx context.Context, name string, oldGID *int) error {
	return posix.AccountError("finish group", name, h.mend(ctx, func() error { return posix.MendGroupFiles(h, name, oldGID) }))
}

func (h *Host) mend(ctx context.Context, edit func() error) error {
	h.accounts.tools.Lock()
	defer h.accounts.tools.Unlock()
	return h.withAccountLock(ctx, func() error {
		members, err := h.ReadDir("/etc")
		if err != nil {
			return err
		}
		for _, member := range members {
			if !h.isToolLitter(member) {
				continue
			}
			if err := h.Remove(host.Path("/etc").Join(member.Name)); err != nil {
				return err
			}
		}
		return edit()
	})
}

// isToolLitter knows a lock, the FILE.PID that is linked to become one, and the FILE+ that is to replace a file.
func (h *Host) isToolLitter(member host.Info) bool {
	file, suffix, _ := strings.Cut(member.Name, ".")
	if member.Kind != host.File || !slices.Contains(accountFiles(), strings.TrimSuffix(file, "+")) {
		return false
	}
	if suffix == "" {
		return strings.HasSuffix(file, "+")
	}
	if _, err := strconv.Atoi(suffix); err != nil {
		return suffix == "lock"
	}
	// An administrator's copy may have a date for its suffix.
	return member.Size == 0 || h.lockHolder(host.Path("/etc").Join(member.Name)) == suffix
}

func (h *Host) lockHolder(lock host.Path) string {
	pid, _ := host.ReadFile(h, lock)
	return strings.Trim(string(pid), "\x00\n")
}

// clearDeadLocks is for a tool that somebody else ran, so it spares a lock that names a living process.
func (h *Host) clearDeadLocks(ctx context.Context) error {
	for _, file := range accountFiles() {
		lock := host.Path("/etc").Join(file + ".lock")
		if uid, _ := h.Self(); uid != 0 || !h.isDead(lock) {
			continue
		}
		err := h.withAccountLock(ctx, func() error {
			if !h.isDead(lock) {
				return nil
			}
			return h.Remove(lock)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) isDead(lock host.Path) bool {
	if _, err := h.Lstat(lock); err != nil {
		return false
	}
	pid, err := strconv.Atoi(h.lockHolder(lock))
	if err != nil {
		return true
	}
	// A zombie has no command line.
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return len(commandLine) == 0
}

func (h *Host) withAccountLock(ctx context.Context, work func() error) error {
	file, err := os.OpenFile(accountLock, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, accountLockWait, errors.New("another program holds "+accountLock))
	defer cancel()
	for {
		err := unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
		if err == nil {
			return work()
		}
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES) {
			return posix.Error("lock", accountLock, err)
		}
		if err := h.Wait(ctx, 50*time.Millisecond); err != nil {
			return context.Cause(ctx)
		}
	}
}
