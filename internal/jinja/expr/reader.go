package expr

import (
	"context"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Reader hears of each entry of a mapping that a template reads by its key: a.b, a['b'] or a.get('b').
// An entry keeps its place through copies and merges, which tells a pillar's from any other.
type Reader func(at diag.Pos, entry value.Entry)

type readerKey struct{}

// WithReader returns a context whose templates tell reader what they read.
func WithReader(ctx context.Context, reader Reader) context.Context {
	return context.WithValue(ctx, readerKey{}, reader)
}

// ReaderOf returns the reader of a context, or nil.
func ReaderOf(ctx context.Context) Reader {
	reader, _ := ctx.Value(readerKey{}).(Reader)
	return reader
}

// note reports that key of owner gave found, and returns what to use for found.
func (r Reader) note(at diag.Pos, owner, key, found value.Value) value.Value {
	mapping, ok := owner.(*value.Dict)
	if !ok || !value.Hashable(key) {
		return found
	}
	if get, ok := found.(value.Callable); ok && key == value.Str("get") {
		return &value.Func{Name: "get", Run: func(args value.Args) (value.Value, error) {
			if len(args.Positional) > 0 {
				r.note(at, owner, Plain(args.Positional[0]), nil)
			}
			return get.Call(args)
		}}
	}
	if entry := mapping.Entry(key); entry.Pos.Known() {
		r(at, entry)
	}
	return found
}
