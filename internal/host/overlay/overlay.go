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

	simulation

	base    host.View
	options Options
	writes  atomic.Uint64
	// fetched maps a host.Download to its content, in place of the base's cache.
	fetched sync.Map

	environMutex sync.Mutex
	// environ is nil until a variable is set.
	environ []string
}

// Options vary an overlay.
type Options struct {
	// Preview makes it a preview even of a simulated machine. On a real one it always is.
	Preview bool
	// KeepDownloads lets the base cache what is downloaded, for a real run that follows.
	KeepDownloads bool
}

// New returns base as it is now. Base must not change while the overlay is in use.
func New(base host.View, options Options) *Overlay {
	o := &Overlay{base: base, options: options}
	o.files, o.accounts = newFiles(o), newAccounts(o)
	o.packages, o.units = newPackages(o), newUnits(o)
	return o
}

// RunMode is never host.Real.
func (o *Overlay) RunMode() host.RunMode {
	mode := o.base.RunMode()
	if o.options.Preview || mode.IsReal() {
		return mode | host.Preview
	}
	return mode
}

// Flush has nothing to do.
func (*Overlay) Flush() error { return nil }

// Lock keeps nobody out, since an overlay is in nobody's way.
func (*Overlay) Lock(context.Context, host.Path) (release func(), err error) { return func() {}, nil }

func (o *Overlay) Self() (uid, gid int) { return o.base.Self() }

func (o *Overlay) IsStandIn(path host.Path) bool { return o.base.IsStandIn(path) }

func (o *Overlay) Generation() uint64 {
	return o.base.Generation() + uint64(len(o.Unforeseen())) + o.writes.Load()
}

func (o *Overlay) Environ() []string {
	o.environMutex.Lock()
	defer o.environMutex.Unlock()
	if o.environ == nil {
		return o.base.Environ()
	}
	return slices.Clone(o.environ)
}

func (o *Overlay) Setenv(name string, value *string) {
	o.environMutex.Lock()
	defer o.environMutex.Unlock()
	if o.environ == nil {
		o.environ = append([]string{}, o.base.Environ()...)
	}
	o.environ = host.WithVariable(o.environ, name, value)
}

// Of the overlay, the command sees only the variables.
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

func (o *Overlay) Run(_ context.Context, command host.Command) (host.Result, error) {
	if !command.Foreseen {
		o.note(host.Effect{Words: command.Argv})
	}
	return host.Result{}, host.ErrDeferred
}

func (o *Overlay) Opaquely(func() error) error {
	o.note(host.Effect{})
	return host.ErrDeferred
}

func (o *Overlay) Wait(ctx context.Context, _ time.Duration) error { return ctx.Err() }
