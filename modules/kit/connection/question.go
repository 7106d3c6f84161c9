package connection

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Survive is for a question that templates ask before their states have set the server up. If that cannot
// be asked, it logs why, sets the exit status and gives Salt's empty answer.
func Survive(env *minion.Env, empty value.Value, err error) (value.Value, error) {
	if errors.Is(err, tool.ErrGuessed) {
		return empty, nil
	}
	isOutOfReach := errors.Is(err, ErrDown) || errors.Is(err, ErrRefused) || errors.Is(err, ErrNoClient)
	if !isOutOfReach && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	env.Log.Error(err.Error())
	*minion.Remember[minion.Retcode](env) = 1
	return empty, nil
}

// Exists answers whether there is such a record, as Survive does.
func Exists[T any](ctx context.Context, env *minion.Env, kind record.Kind[T], name string) (value.Value, error) {
	found, err := kind.Find(ctx, env, name)
	if err != nil {
		return Survive(env, value.Bool(false), err)
	}
	return value.Bool(found != nil), nil
}

// Names lists the records, as Survive does.
func Names[T any](ctx context.Context, env *minion.Env, kind record.Kind[T]) (value.Value, error) {
	all, err := kind.All(ctx, env)
	if err != nil {
		return Survive(env, value.NewList(), err)
	}
	return value.Strings(slices.Sorted(maps.Keys(all))), nil
}

// Describe maps each record's name to a description, as Survive does. It leaves out those whose description is nil.
func Describe[T any](
	ctx context.Context, env *minion.Env, kind record.Kind[T], describe func(T) value.Value,
) (value.Value, error) {
	described := value.NewDict()
	all, err := kind.All(ctx, env)
	if err != nil {
		return Survive(env, described, err)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if description := describe(all[name]); description != nil {
			described.With(name, description)
		}
	}
	return described, nil
}
