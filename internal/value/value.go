// Package value holds the data that pillar, templates and states exchange, with Python's equality,
// truth and printing, because formulas were written against those.
package value

import (
	"fmt"
	"iter"
	"math/big"
	"time"
)

// MaxDepth is the deepest nesting that is read, compared, copied or printed. It also stops a
// template that puts a list inside itself from exhausting the stack.
const MaxDepth = 500

// Value is a Python value. A nil Value means "absent", which None does not.
type Value interface {
	// Type returns Python's name for the type, for messages.
	Type() string
}

// The scalar types.
type (
	// NoneType is the type of None.
	NoneType byte
	// Bool is Python's bool.
	Bool bool
	// Int is Python's int, while it fits 64 bits.
	Int int64
	// BigInt is an int that does not fit Int. Make one with NewBigInt.
	BigInt struct{ *big.Int }
	// Float is Python's float.
	Float float64
	// Str is Python's str, in UTF-8.
	Str string
	// Bytes is Python's bytes.
	Bytes string
	// Time is Python's datetime or, with DateOnly, its date.
	Time struct {
		time.Time
		DateOnly, Zoned bool
	}
)

// None is Python's None.
const None = NoneType(0)

// NewBigInt returns n as an Int if it fits, and otherwise as a BigInt.
func NewBigInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return BigInt{n}
}

func (NoneType) Type() string { return "NoneType" }

func (Bool) Type() string { return "bool" }

func (Int) Type() string { return "int" }

func (BigInt) Type() string { return "int" }

func (Float) Type() string { return "float" }

func (Str) Type() string { return "str" }

func (Bytes) Type() string { return "bytes" }

func (t Time) Type() string {
	if t.DateOnly {
		return "date"
	}
	return "datetime"
}

// Abilities that types of other packages, such as a macro or an undefined value, may have.
type (
	// Callable can be called from a template.
	Callable interface {
		Value
		Call(Args) (Value, error)
	}
	// HasAttrs answers value.name, or returns nil.
	HasAttrs interface {
		Value
		Attr(name string) Value
	}
	// Iterable can be looped over.
	Iterable interface {
		Value
		Values() iter.Seq[Value]
	}
	// Sized has a length, and is false when that is zero.
	Sized interface {
		Value
		Len() int
	}
	// HasTruth decides its own truth.
	HasTruth interface {
		Value
		Truth() bool
	}
	// HasEqual decides what it equals.
	HasEqual interface {
		Value
		Equal(Value) bool
	}
	// HasRepr decides its own repr().
	HasRepr interface {
		Value
		Repr() string
	}
	// Wrapper prints as label(inner), or without a label as inner, which may contain the Wrapper.
	Wrapper interface {
		Value
		Shown() (label string, inner Value)
	}
	// HasText decides its own str().
	HasText interface {
		Value
		Text() string
	}
)

// IsNone reports whether v is None or absent.
func IsNone(v Value) bool { return v == nil || v == Value(None) }

// OrNone returns v, or None if it is absent.
func OrNone(v Value) Value {
	if v == nil {
		return None
	}
	return v
}

// Truth is Python's bool(). An absent value is false.
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil, NoneType:
		return false
	case Bool:
		return bool(v)
	case Int:
		return v != 0
	case Float:
		return v != 0
	case Str:
		return v != ""
	case Bytes:
		return v != ""
	case HasTruth:
		return v.Truth()
	case Sized:
		return v.Len() > 0
	}
	return true
}

// Items is Python's list(v). For a list or tuple the result is its own storage: do not change it.
func Items(v Value) ([]Value, error) {
	var items []Value
	switch v := v.(type) {
	case *List:
		return v.Items, nil
	case *Tuple:
		return v.Items, nil
	case Str:
		for _, char := range string(v) {
			items = append(items, Str(char))
		}
	case Bytes:
		for i := range len(v) {
			items = append(items, Int(v[i]))
		}
	case *Dict:
		items = make([]Value, v.Len())
		for i, entry := range v.Entries() {
			items[i] = entry.Key
		}
	case Iterable:
		for item := range v.Values() {
			items = append(items, item)
		}
	default:
		return nil, fmt.Errorf("'%s' object is not iterable", OrNone(v).Type())
	}
	return items, nil
}
