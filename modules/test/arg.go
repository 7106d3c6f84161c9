package test

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type echo struct {
	Text value.Value `salt:"text|data,required" doc:"What to return."`
}

func (e echo) Call(context.Context, *minion.Env, host.Host) (value.Value, error) { return e.Text, nil }

type kwarg struct {
	Kwargs *value.Dict `salt:"kwargs,extra" doc:"Any keyword arguments."`
}

func (k kwarg) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return k.Kwargs, nil
}

type arg struct {
	Args []value.Value `salt:"args,rest" doc:"Any positional arguments."`
	kwarg
}

func (a arg) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return both(value.NewTuple(a.Args...), a.Kwargs), nil
}

type argRepr struct{ arg }

func (a argRepr) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return both(value.Str(value.Repr(value.NewTuple(a.Args...))), value.Str(value.Repr(a.Kwargs))), nil
}

type argType struct{ arg }

func (a argType) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	class := func(v value.Value) value.Value { return value.Str("<class '" + v.Type() + "'>") }
	positional, keywords := value.NewList(), value.NewDict()
	for _, item := range a.Args {
		positional.Append(class(item))
	}
	for key, item := range a.Kwargs.All() {
		keywords.Set(key, class(item))
	}
	return both(positional, keywords), nil
}

func both(positional, keywords value.Value) *value.Dict {
	return value.NewDict().With("args", positional).With("kwargs", keywords)
}
