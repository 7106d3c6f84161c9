package record

import (
	"context"
	"maps"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
)

// Change is what is about to become of a record. Old or New is nil where there is none.
type Change[T any] struct {
	Name     string
	Old, New *T
}

// Reverser says how gosalt undo gets from a change's New back to its Old.
type Reverser[T any] func(ctx context.Context, env *minion.Env, h host.Host, change Change[T]) (host.Reversal, error)

// Keep comes before the commands that make a record as wanted. Wishes, removals and goals call it themselves.
func (k Kind[T]) Keep(ctx context.Context, env *minion.Env, h host.Host, name string, wanted *T) {
	if k.Reverse == nil {
		return
	}
	h.Keep(ctx, k.Thing(name), func() (host.Reversal, error) {
		old, err := k.Find(ctx, env, name)
		if err != nil {
			return host.Reversal{}, err
		}
		reversal, err := k.Reverse(ctx, env, h, Change[T]{name, old, wanted})
		reversal.Step = true
		reversal.New = old == nil
		return reversal, err
	})
}

// KeepAll is Keep for several records, in the order of their names.
func (k Kind[T]) KeepAll(ctx context.Context, env *minion.Env, h host.Host, wanted map[string]*T) {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		k.Keep(ctx, env, h, name, wanted[name])
	}
}

// Lasting is the Reverser of a kind that holds data, of which undo can tell nothing.
func Lasting[T any](_ context.Context, _ *minion.Env, _ host.Host, change Change[T]) (host.Reversal, error) {
	if change.Old == nil {
		return host.Reversal{Lost: host.MayHoldData}, nil
	}
	return host.Reversal{Lost: host.DataIsGone}, nil
}
