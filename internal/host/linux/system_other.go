//go:build !linux

package linux

import (
	"runtime"

	"gosalt/internal/host"
)

// System implements host.SystemView.
func (*Host) System() host.System { return host.System{Kernel: runtime.GOOS, Machine: runtime.GOARCH} }

// Interfaces implements host.SystemView.
func (*Host) Interfaces() ([]host.Interface, error) { return nil, errNotLinux }
