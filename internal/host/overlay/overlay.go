// Package overlay is a machine that remembers writes on top of another, which it only reads.
package overlay

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gosalt/internal/host"
)

// Overlay is a host.Host that changes nothing real. It is safe for concurrent use, and can be the base of another.
type Overlay struct {
	*packages
	*units
	*files
	*accounts

	base           host.View
	opaque, writes atomic.Uint64

	environMutex sync.Mutex
	// environ is nil until a variable is set.
	environ []string
}

// New returns base as it is now. Base must not change while the overlay is in use.
func New(base host.View) *Overlay {
	o := &Overlay{base: base}
	o.files, o.accounts = newFiles(o), newAccounts(o)
	o.packages, o.units = newPackages(o), newUnits(o)
	return o
}

// Opaque counts the effects so far whose outcome only a real run can tell.
func (o *Overlay) Opaque() int { return int(o.opaque.Load()) }

// noteOpaque records such an effect: a command, or the files of a package.
func (o *Overlay) noteOpaque() { o.opaque.Add(1) }

// Self implements host.ProcessView.
func (o *Overlay) Self() (uid, gid int) { return o.base.Self() }

// Generation implements host.ProcessView.
func (o *Overlay) Generation() uint64 { return o.base.Generation() + o.opaque.Load() + o.writes.Load() }

// Environ implements host.ProcessView.
func (o *Overlay) Environ() []string {
	o.environMutex.Lock()
	defer o.environMutex.Unlock()
	if o.environ == nil {
		return o.base.Environ()
	}
	return slices.Clone(o.environ)
}

// Setenv implements host.ProcessRunner.
func (o *Overlay) Setenv(name string, value *string) {
	o.environMutex.Lock()
	defer o.environMutex.Unlock()
	if o.environ == nil {
		o.environ = append([]string{}, o.base.Environ()...)
	}
	o.environ = host.WithVariable(o.environ, name, value)
}

// Probe implements host.ProcessView. Of the overlay, the command sees only the variables.
func (o *Overlay) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	o.environMutex.Lock()
	environ := o.environ
	o.environMutex.Unlock()
	if environ != nil && !command.CleanEnv {
		inherited := o.base.Environ()
		set := slices.DeleteFunc(slices.Clone(environ), func(pair string) bool { return slices.Contains(inherited, pair) })
		if command.User == "" {
			// Only a whole environment can lack a variable, but it would override a user's HOME.
			set, command.CleanEnv = environ, true
		}
		command.Env = slices.Concat(set, command.Env)
	}
	return o.base.Probe(ctx, command)
}

// Run implements host.ProcessRunner.
func (o *Overlay) Run(_ context.Context, command host.Command) (host.Result, error) {
	if command.Foreseen {
		return host.Result{}, host.ErrDeferred
	}
	return host.Result{}, o.Opaquely(nil)
}

// Opaquely implements host.ProcessRunner.
func (o *Overlay) Opaquely(func() error) error {
	o.noteOpaque()
	return host.ErrDeferred
}

// Wait implements host.ProcessRunner.
func (o *Overlay) Wait(ctx context.Context, _ time.Duration) error { return ctx.Err() }
