package goal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// Of is Present for a record that an execution function makes too.
func Of[T any](wish record.Wish[T]) states.Goal {
	return wished[T]{Present[T]{Kind: wish.Kind, Name: wish.Name, Want: wish.Want}, wish}
}

type wished[T any] struct {
	Present[T]
	wish record.Wish[T]
}

func (w wished[T]) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	w.Put = func(ctx context.Context, h host.Host, old *T, wanted T) error {
		return w.wish.Put(ctx, env.Env, h, old, wanted)
	}
	plan, err := w.Present.Plan(ctx, env)
	// An earlier package may bring a plugin that is missing. Then this record exists too, for the states that need it.
	missing, _ := errors.AsType[host.MissingError](err)
	if errors.Is(err, fs.ErrNotExist) && !missing.Thing.IsRecord() && len(env.View().Unforeseen()) > 0 {
		return states.Plan{}, fmt.Errorf("%w; %w", err, host.ErrDeferred)
	}
	return plan, err
}

// Without is Absent for a record that an execution function removes too.
func Without[T any](removal record.Removal[T]) states.Goal {
	return unwanted[T]{Absent[T]{Kind: removal.Kind, Name: removal.Name}, removal}
}

type unwanted[T any] struct {
	Absent[T]
	removal record.Removal[T]
}

func (u unwanted[T]) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if u.removal.Check != nil {
		if _, err := u.removal.Due(ctx, env.Env); err != nil {
			return states.Plan{}, err
		}
	}
	u.Delete = func(ctx context.Context, h host.Host) error { return u.removal.Delete(ctx, env.Env, h) }
	return u.Absent.Plan(ctx, env)
}

// Adjusting plans an adjustment of subject, a plural such as "The privileges of ann".
func Adjusting(subject string, adjustment *record.Adjustment, err error) (states.Plan, error) {
	if err != nil {
		return states.Plan{}, err
	}
	if adjustment == nil {
		return states.Unchanged("%s need no change", subject), nil
	}
	return step.Plan(subject+" would be changed", subject+" were changed", adjustment.Changes, adjustment.Make), nil
}
