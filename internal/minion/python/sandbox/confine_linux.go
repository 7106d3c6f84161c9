//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

// Gap says what this machine cannot enforce, or is empty.
func Gap() string {
	switch {
	case landlockVersion() == 0 && !hasSeccomp():
		return "this kernel has neither Landlock nor seccomp, so Python can reach your files and the network"
	case landlockVersion() == 0:
		return "this kernel has no Landlock, so Python can read and write your files"
	case !hasSeccomp():
		return "this kernel has no seccomp, so Python can reach the network"
	}
	return ""
}

// confine calls start on a confined thread, whose children inherit that. The thread ends with its goroutine, as it
// stays locked.
func confine(allowed access, start func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The first thread cannot end. While it is taken, the next goroutine gets another.
			defer runtime.UnlockOSThread()
			done <- confine(allowed, start)
			return
		}
		if err := restrictThread(allowed); err != nil {
			done <- fmt.Errorf("cannot confine Python: %w", err)
			return
		}
		done <- start()
	}()
	return <-done
}

func restrictThread(allowed access) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if err := dropCapabilities(); err != nil {
		return err
	}
	if err := restrictFiles(allowed); err != nil {
		return err
	}
	return restrictCalls()
}

// dropCapabilities leaves root only that of reading another user's project.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & (1 << unix.CAP_DAC_READ_SEARCH)
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &sets[0])
}
