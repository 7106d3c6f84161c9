// Package overlay is a machine that remembers writes on top of another, which it only reads.
package overlay

import (
	"sync/atomic"

	"gosalt/internal/host"
)

// Overlay is a host.Host that changes nothing real. It is safe for concurrent use, and can be the base of another.
type Overlay struct {
	*packages
	*units

	base           host.View
	opaque, writes atomic.Uint64
}

// New returns base as it is now.
func New(base host.View) *Overlay {
	o := &Overlay{base: base}
	o.packages, o.units = newPackages(o), newUnits(o)
	return o
}

// Opaque counts the effects so far whose outcome only a real run can tell.
func (o *Overlay) Opaque() int { return int(o.opaque.Load()) }

// noteOpaque records such an effect: a command, or the files of a package.
func (o *Overlay) noteOpaque() { o.opaque.Add(1) }

// generation grows with each opaque effect and each write.
func (o *Overlay) generation() uint64 { return o.opaque.Load() + o.writes.Load() }
