// Package clock gives templates the time. A check stops it, so that what it finds does not depend on when a second ends.
package clock

import (
	"context"
	"time"
)

type stoppedKey struct{}

// Stop returns a context in which it is always the given time.
func Stop(ctx context.Context, at time.Time) context.Context {
	return context.WithValue(ctx, stoppedKey{}, at)
}

// Now returns the machine's time, unless the context has stopped it.
func Now(ctx context.Context) time.Time {
	if at, isStopped := ctx.Value(stoppedKey{}).(time.Time); isStopped {
		return at
	}
	return time.Now()
}
