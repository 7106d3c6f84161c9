//go:build !linux

package linux

import (
	"runtime"

	"gosalt/internal/host"
)

func (*Host) System() host.System { return host.System{Kernel: runtime.GOOS, Machine: runtime.GOARCH} }

func (*Host) Interfaces() ([]host.Interface, error) { return nil, errNotLinux }
