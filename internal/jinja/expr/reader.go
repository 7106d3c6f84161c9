package expr

import (
	"context"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Reader hears of each key that a template asks for, whether or not it is there.
type Reader func(Lookup)

// Loop is the Function of a Lookup for a loop over the characters of a text, which is its Key.
const Loop = "for"

// Lookup is a.b, a['b'] or a.get('b') on a mapping, or the call of a function with a text, such as pillar.get.
type Lookup struct {
	At  diag.Pos
	Key value.Value
	// Holder is the mapping, and Found its entry, if it has one. An entry keeps its place through copies and
	// merges, which tells a pillar's from any other.
	Holder *value.Dict
	Found  value.Entry
	// Function and Args are set in place of those for a call.
	Function string
	Args     value.Args
}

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
	r(Lookup{At: at, Key: key, Holder: mapping, Found: mapping.Entry(key)})
	return found
}

func (r Reader) noteCall(at diag.Pos, callee value.Value, args value.Args) {
	function, isNamed := callee.(*value.Func)
	if isNamed && len(args.Positional) > 0 {
		r(Lookup{At: at, Key: Plain(args.Positional[0]), Function: function.Name, Args: args})
	}
}
