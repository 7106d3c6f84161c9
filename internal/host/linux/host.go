// Package linux is the machine that gosalt runs on.
package linux

import (
	"sync/atomic"

	"gosalt/internal/host"
)

// Options configures a Host.
type Options struct {
	// CacheDir keeps verified downloads. Without one, nothing is kept.
	CacheDir host.Path
}

// Host is the real machine. It is safe for concurrent use.
type Host struct {
	*packages
	*units

	options Options
	// commands and writes count the effects so far: a cache is good while those it rests on stand still.
	commands, writes atomic.Uint64
}

// New returns the machine. It makes no system call.
func New(options Options) *Host {
	h := &Host{options: options}
	h.packages, h.units = newPackages(h), newUnits(h)
	return h
}

// generation grows with each Run and each write.
func (h *Host) generation() uint64 { return h.commands.Load() + h.writes.Load() }
