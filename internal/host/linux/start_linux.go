package linux

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
)

// start enters the child's folder before it changes user, so that a closed folder above does not stop it.
// Go does it the other way round; so the child comes from a thread that has a working directory of its own.
func (f *files) start(child *exec.Cmd) error {
	if child.Dir == "" || child.SysProcAttr.Credential == nil {
		return child.Start()
	}
	folder, _, err := f.open(host.Path(child.Dir), unix.O_PATH|unix.O_DIRECTORY)
	if err != nil {
		return child.Start() // The user may have rights that root lacks, as on NFS.
	}
	defer closeFD(folder)
	return onSpareThread(func() error {
		// A container may forbid that. The user then has to be able to reach the folder.
		if unix.Unshare(unix.CLONE_FS) == nil && unix.Fchdir(folder) == nil {
			child.Dir = ""
		}
		return child.Start()
	})
}

// onSpareThread runs work on a thread that ends with it.
func onSpareThread(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- work()
			return
		}
		// The first thread never ends, and /proc/self describes it.
		defer runtime.UnlockOSThread()
		done <- onSpareThread(work)
	}()
	return <-done
}
