// Package retry repeats what may pass, for downloads and package managers alike.
package retry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// BusyLimit is how long another process may hold a lock, as unattended upgrades do after a first boot.
	BusyLimit = 10 * time.Minute
	busyPoll  = time.Second
	maxTries  = 4
	maxPause  = 5 * time.Minute
)

// Passing marks a failure that another try may not meet.
type Passing struct {
	Err error
	// After is the pause that the other side asks for, if any.
	After time.Duration
}

func (p Passing) Error() string { return p.Err.Error() }
func (p Passing) Unwrap() error { return p.Err }

// Busy marks a lock, which is awaited without spending a try.
type Busy struct{ Err error }

func (b Busy) Error() string { return b.Err.Error() }
func (b Busy) Unwrap() error { return b.Err }

// Policy paces the tries.
type Policy struct {
	// First is the first pause, and each is twice the last. Jitter is the share by which they vary.
	First  time.Duration
	Jitter float64
	// Wait is a host's, or by default a plain sleep.
	Wait func(context.Context, time.Duration) error
}

// Do calls attempt until it succeeds, fails without a mark, or has had its tries.
func (p Policy) Do(ctx context.Context, attempt func() error) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: p.First, RandomizationFactor: p.Jitter, Multiplier: 2, MaxInterval: maxPause}
	var waited time.Duration
	for tries := 1; ; {
		err := attempt()
		passing, isPassing := errors.AsType[Passing](err)
		_, isBusy := errors.AsType[Busy](err)
		pause := busyPoll
		switch {
		case isBusy && waited >= BusyLimit:
			return fmt.Errorf("gave up waiting for the lock after %s: %w", BusyLimit, err)
		case isBusy:
			waited += pause
		case !isPassing || tries == maxTries:
			return err
		case passing.After > maxPause:
			return fmt.Errorf("%w; the server asks for a pause of %s, and the limit is %s", err, passing.After, maxPause)
		default:
			pause = max(pauses.NextBackOff(), passing.After)
			tries++
		}
		if err := p.wait(ctx, pause); err != nil {
			return err
		}
	}
}

func (p Policy) wait(ctx context.Context, pause time.Duration) error {
	if p.Wait != nil {
		return p.Wait(ctx, pause)
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
