package sysconf

import (
	"gosalt/internal/host"
)

// Put writes a whole file, making its folders.
func Put(h host.Host, path host.Path, text string) error {
	if err := host.MakeDirs(h, path.Dir(), host.Attrs{}); err != nil {
		return err
	}
	return h.PutFile(path, host.Bytes(text), host.Attrs{})
}

// Exists reports whether a path leads to something.
func Exists(view host.FileView, path host.Path) bool {
	_, err := view.Stat(path)
	return err == nil
}

// HasKernel is false where no running kernel shows in /proc, as offline. What the files lack then proves
// nothing, and the verdict is left to the program that makes the change.
func HasKernel(view host.FileView) bool { return Exists(view, "/proc/version") }

// HasSystemd reports whether systemd booted the machine.
func HasSystemd(view host.FileView) bool { return Exists(view, "/run/systemd/system") }
