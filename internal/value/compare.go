package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// ErrUnordered is Compare's answer for NaN, and for sets of which neither holds the other.
var ErrUnordered = errors.New("the values are neither less, equal nor greater")

// AsInt returns an Int or a Bool as an integer.
func AsInt(v Value) (int64, bool) {
	switch v := v.(type) {
	case Int:
		return int64(v), true
	case Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// AsFloat returns any number as a float.
func AsFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case Float:
		return float64(v), true
	case BigInt:
		number, _ := v.Float64()
		return number, true
	}
	number, ok := AsInt(v)
	return float64(number), ok
}

// Equal is Python's ==. Values nested deeper than MaxDepth are unequal.
func Equal(a, b Value) bool {
	var same matcher
	return same.equal(a, b, 0)
}

// Identical reports whether two scalars are one to any template: 1, 1.0 and True are not. Any other value is
// identical only to itself.
func Identical(a, b Value) bool {
	switch a := a.(type) {
	case Str:
		text, ok := b.(Str)
		return ok && a == text
	case Float, BigInt, Time:
		return b != nil && a.Type() == b.Type() && Repr(a) == Repr(b)
	case nil, NoneType, Bool, Int, Bytes, *Dict, *List, *Tuple, *Set:
		return a == b
	}
	return false
}

// matcher remembers pairs of containers that were equal.
type matcher struct {
	memo[[2]Value, bool]
}

func (m *matcher) equal(a, b Value, depth int) bool {
	if custom, ok := b.(HasEqual); ok {
		return custom.Equal(a)
	}
	switch a := a.(type) {
	case Bool, Int, BigInt, Float:
		order, err := compareNumbers(a, b)
		return err == nil && order == 0
	case *List:
		other, ok := b.(*List)
		return ok && m.equalMembers(a, b, len(a.Items), len(other.Items), depth, func(i int) (Value, Value) {
			return a.Items[i], other.Items[i]
		})
	case *Tuple:
		other, ok := b.(*Tuple)
		return ok && m.equalMembers(a, b, len(a.Items), len(other.Items), depth, func(i int) (Value, Value) {
			return a.Items[i], other.Items[i]
		})
	case *Dict:
		other, ok := b.(*Dict)
		return ok && m.equalMembers(a, b, a.Len(), other.Len(), depth, func(i int) (Value, Value) {
			return a.entries[i].Value, other.Get(a.entries[i].Key)
		})
	case *Set:
		b, ok := b.(*Set)
		return ok && a.Len() == b.Len() && a.within(b)
	case Time:
		b, ok := b.(Time)
		return ok && a.DateOnly == b.DateOnly && a.Zoned == b.Zoned && a.Equal(b.Time)
	case HasEqual:
		return a.Equal(b)
	}
	return a == b
}

func (m *matcher) equalMembers(a, b Value, sizeA, sizeB, depth int, members func(int) (Value, Value)) bool {
	pair := [2]Value{a, b}
	if _, known := m.visit(pair, sizeA); known || a == b {
		return true
	}
	if sizeA != sizeB || depth > MaxDepth {
		return false
	}
	for i := range sizeA {
		if x, y := members(i); !m.equal(x, y, depth+1) {
			return false
		}
	}
	m.remember(pair, true)
	return true
}

// Contains reports whether items holds a value equal to item.
func Contains(items []Value, item Value) bool {
	return slices.ContainsFunc(items, func(member Value) bool { return Equal(member, item) })
}

// Compare orders two values as Python's < does, and fails where Python does.
func Compare(a, b Value) (int, error) {
	var same matcher
	return same.compare(a, b, 0)
}

func (m *matcher) compare(a, b Value, depth int) (int, error) {
	switch a := a.(type) {
	case Bool, Int, BigInt, Float:
		if _, ok := AsFloat(b); ok {
			return compareNumbers(a, b)
		}
	case Str:
		if b, ok := b.(Str); ok {
			return cmp.Compare(a, b), nil
		}
	case Bytes:
		if b, ok := b.(Bytes); ok {
			return cmp.Compare(a, b), nil
		}
	case Time:
		if b, ok := b.(Time); ok && a.DateOnly == b.DateOnly {
			return a.Compare(b.Time), nil
		}
	case *Set:
		if b, ok := b.(*Set); ok {
			if !a.within(b) && !b.within(a) {
				return 0, ErrUnordered
			}
			return cmp.Compare(a.Len(), b.Len()), nil
		}
	case *List:
		if b, ok := b.(*List); ok {
			return m.compareItems(a.Items, b.Items, depth)
		}
	case *Tuple:
		if b, ok := b.(*Tuple); ok {
			return m.compareItems(a.Items, b.Items, depth)
		}
	}
	return 0, fmt.Errorf("cannot order '%s' and '%s'", OrNone(a).Type(), OrNone(b).Type())
}

func (m *matcher) compareItems(a, b []Value, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, ErrTooDeep
	}
	for i := range min(len(a), len(b)) {
		if !m.equal(a[i], b[i], depth) {
			return m.compare(a[i], b[i], depth+1)
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

func compareNumbers(a, b Value) (int, error) {
	if x, ok := AsInt(a); ok {
		if y, ok := AsInt(b); ok {
			return cmp.Compare(x, y), nil
		}
	}
	x, _ := AsFloat(a)
	y, ok := AsFloat(b)
	switch {
	case !ok || math.IsNaN(x) || math.IsNaN(y):
		return 0, ErrUnordered
	case x != y:
		return cmp.Compare(x, y), nil
	}
	return exact(a).Cmp(exact(b)), nil
}

// exact returns a number without rounding, since 2**53+1 differs from the float next to it.
func exact(v Value) *big.Float {
	switch v := v.(type) {
	case Float:
		return big.NewFloat(float64(v))
	case BigInt:
		return new(big.Float).SetInt(v.Int)
	}
	number, _ := AsInt(v)
	return new(big.Float).SetInt64(number)
}
