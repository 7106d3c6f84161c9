package record

import (
	"context"
	"reflect"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Wish is a record that is to exist, for a state and an execution function to share. The state makes it
// its goal with goal.Of.
type Wish[T any] struct {
	Kind Kind[T]
	Name string
	// Want returns the record as it is to be, or what the program would refuse. old is nil if there is none yet.
	Want func(ctx context.Context, env *minion.Env, old *T) (T, error)
	// Put makes the record, or changes old into it.
	Put func(ctx context.Context, env *minion.Env, h host.Host, old *T, wanted T) error
}

// Create answers false, and changes nothing, if the record exists.
func (w Wish[T]) Create(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	old, err := w.Kind.Find(ctx, env, w.Name)
	if err != nil {
		return nil, err
	}
	if old != nil {
		return value.Bool(false), nil
	}
	return w.Fulfil(ctx, env, h)
}

// Update fails if the record does not exist.
func (w Wish[T]) Update(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if _, err := w.Kind.Need(ctx, env, w.Name); err != nil {
		return nil, err
	}
	return w.Fulfil(ctx, env, h)
}

// Fulfil creates or updates the record, and answers true.
func (w Wish[T]) Fulfil(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	old, err := w.Kind.Find(ctx, env, w.Name)
	if err != nil {
		return nil, err
	}
	wanted, err := w.Want(ctx, env, old)
	if err != nil {
		return nil, err
	}
	if reflect.DeepEqual(old, &wanted) {
		return value.Bool(true), nil
	}
	w.Kind.Keep(ctx, env, h, w.Name, &wanted)
	put := func(ctx context.Context, h host.Host) error { return w.Put(ctx, env, h, old, wanted) }
	if err := w.Kind.Become(ctx, h, map[string]*T{w.Name: &wanted}, put); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

// Removal is a record that is to be gone. A state makes it its goal with goal.Without.
type Removal[T any] struct {
	Kind Kind[T]
	Name string
	// Check, if set, returns why the program would refuse.
	Check  func(context.Context, *minion.Env) error
	Delete func(context.Context, *minion.Env, host.Host) error
}

// Due reports whether there is a record to remove, and fails if it cannot be removed.
func (r Removal[T]) Due(ctx context.Context, env *minion.Env) (bool, error) {
	old, err := r.Kind.Find(ctx, env, r.Name)
	if old == nil || err != nil {
		return false, err
	}
	if r.Check == nil {
		return true, nil
	}
	if err := r.Check(ctx, env); err != nil {
		return false, err
	}
	return true, nil
}

// Remove answers whether there was such a record.
func (r Removal[T]) Remove(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	due, err := r.Due(ctx, env)
	if err != nil {
		return nil, err
	}
	if !due {
		return value.Bool(false), nil
	}
	r.Kind.Keep(ctx, env, h, r.Name, nil)
	remove := func(ctx context.Context, h host.Host) error { return r.Delete(ctx, env, h) }
	if err := r.Kind.Become(ctx, h, map[string]*T{r.Name: nil}, remove); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

// Adjustment is a change that is no single record, such as a grant. A nil one means that nothing needs to change.
type Adjustment struct {
	// Changes says what differs.
	Changes *value.Dict
	Make    func(context.Context, host.Host) error
}

// Answer makes an adjustment for an execution function, and answers whether one was needed.
func Answer(ctx context.Context, h host.Host, adjustment *Adjustment, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	if adjustment == nil {
		return value.Bool(false), nil
	}
	if err := adjustment.Make(ctx, h); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}
