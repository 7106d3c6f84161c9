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
	// probes counts the processes, since a guard may well mount or load something.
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

// Generation implements host.ProcessView.
func (h *Host) Generation() uint64 { return h.effects() + h.probes.Load() }

// ReadOnly returns the machine for a preview. Its downloads read the cache, and leave nothing behind.
func (h *Host) ReadOnly() host.View { return &readOnly{View: h, machine: h} }

type readOnly struct {
	host.View
	machine *Host
	// fetched maps a host.Download to its content, in place of the cache.
	fetched sync.Map
}

func (r *readOnly) Download(ctx context.Context, download host.Download) (host.Content, error) {
	if content, ok := r.fetched.Load(download); ok {
		return content.(host.Content), nil
	}
	content, err := r.machine.download(ctx, download, false)
	if err == nil && download.Digest != (host.Digest{}) {
		r.fetched.Store(download, content)
	}
	return content, err
}
