// Package linux is the machine that gosalt runs on.
package linux

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"gosalt/internal/host"
)

// ErrLocked says that another run holds the lock.
var ErrLocked = errors.New("another gosalt run is changing this machine")

// Options configures a Host.
type Options struct {
	// CacheDir keeps verified downloads. Without one, nothing is kept.
	CacheDir host.Path
	Network
}

// Host is the real machine. It is safe for concurrent use.
type Host struct {
	*packages
	*units
	*files

	options  Options
	accounts accounts
	clients  clients
	// commands and writes count the effects so far: a cache is good while those it rests on stand still.
	commands, writes atomic.Uint64
	// probes counts the authors' own probes, since a guard may well mount or load something, and requests that may write.
	probes atomic.Uint64

	environMutex sync.Mutex
	environ      []string
}

// New returns the machine. It reads nothing yet.
func New(options Options) *Host {
	h := &Host{options: options, environ: os.Environ()}
	h.files = newFiles(&h.writes)
	h.accounts = newAccounts(h)
	h.packages, h.units = newPackages(h), newUnits(h)
	return h
}

// effects grows with each Run and each write.
func (h *Host) effects() uint64 { return h.commands.Load() + h.writes.Load() }

func (h *Host) Generation() uint64 { return h.effects() + h.probes.Load() }

// RunMode is host.Real: a preview lays an overlay on top.
func (*Host) RunMode() host.RunMode { return host.Real }

// A real machine works nothing out ahead.

func (*Host) IsStandIn(host.Path) bool         { return false }
func (*Host) Unforeseen() []host.Effect        { return nil }
func (*Host) Recall(host.Thing) ([]byte, bool) { return nil, false }
func (*Host) Recalled(_, _ string) []string    { return nil }
func (*Host) Foresee(host.Thing, []byte)       {}

// Keep is the business of package undo, which wraps the host.
func (*Host) Keep(context.Context, host.Thing, func() (host.Reversal, error)) {}
