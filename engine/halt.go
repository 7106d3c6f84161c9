package engine

import (
	"context"
	"sync/atomic"
)

type haltKey struct{}

// WithHalt returns a context whose runs start no more states after halt. Unlike a cancellation, that lets
// the states at work go on. The caller cancels once they have ended.
func WithHalt(ctx context.Context) (_ context.Context, halt func()) {
	flag := &atomic.Bool{}
	return context.WithValue(ctx, haltKey{}, flag), func() { flag.Store(true) }
}

func halted(ctx context.Context) bool {
	flag, ok := ctx.Value(haltKey{}).(*atomic.Bool)
	return ok && flag.Load()
}
