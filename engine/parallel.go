package engine

import (
	"context"
	"sync"
	"time"

	"gosalt/internal/host"
)

// turn lets states with `parallel: true` overlap. Only the holder of the turn computes, and it gives the
// turn up while it waits for a command, a download or the clock, so states need no locks of their own.
type turn struct {
	sync.Mutex
	slots chan struct{}
}

// share takes the turn, and returns a host that gives it up while waiting.
func (t *turn) share(h host.Host, limit int) host.Host {
	if limit > 0 {
		t.slots = make(chan struct{}, limit)
	}
	t.Lock()
	return yielding{Host: h, turn: t}
}

// start hands the turn to work, and returns when that first waits.
func (t *turn) start(parallel *task, work func()) {
	parallel.done = make(chan struct{})
	go func(done chan struct{}) {
		defer t.Unlock()
		defer close(done)
		work()
	}(parallel.done)
	t.Lock()
}

// await returns once a state is not at work in parallel. Several may wait for one.
func (t *turn) await(parallel *task) {
	if parallel.done == nil {
		return
	}
	select {
	case <-parallel.done:
	default:
		defer t.yield()()
		<-parallel.done
	}
}

// admit waits until fewer states than the limit are at work in parallel. Without a limit, slots is nil.
func (t *turn) admit() (leave func()) {
	if t.slots == nil {
		return func() {}
	}
	select {
	case t.slots <- struct{}{}:
	default:
		defer t.yield()()
		t.slots <- struct{}{}
	}
	return func() { <-t.slots }
}

func (t *turn) yield() (resume func()) {
	t.Unlock()
	return t.Lock
}

type yielding struct {
	host.Host
	turn *turn
}

func (y yielding) Run(ctx context.Context, command host.Command) (host.Result, error) {
	defer y.turn.yield()()
	return y.Host.Run(ctx, command)
}

func (y yielding) Wait(ctx context.Context, duration time.Duration) error {
	defer y.turn.yield()()
	return y.Host.Wait(ctx, duration)
}

func (y yielding) Download(ctx context.Context, download host.Download) (host.Content, error) {
	defer y.turn.yield()()
	return y.Host.Download(ctx, download)
}
