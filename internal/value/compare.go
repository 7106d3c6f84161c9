package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// ErrUnordered is Compare's answer for NaN, which is neither less, equal nor greater.
var ErrUnordered = errors.New("nan has no order")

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
func Equal(a, b Value) bool { return equal(a, b, 0) }

func equal(a, b Value, depth int) bool {
	if depth > MaxDepth {
		return false
	}
	if custom, ok := b.(HasEqual); ok {
		return custom.Equal(a)
	}
	sameItem := func(x, y Value) bool { return equal(x, y, depth+1) }
	switch a := a.(type) {
	case Bool, Int, BigInt, Float:
		order, err := compareNumbers(a, b)
		return err == nil && order == 0
	case *List:
		b, ok := b.(*List)
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, sameItem))
	case *Tuple:
		b, ok := b.(*Tuple)
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, sameItem))
	case *Dict:
		b, ok := b.(*Dict)
		differs := func(entry Entry) bool { return !sameItem(entry.Value, b.Get(entry.Key)) }
		return ok && (a == b || a.Len() == b.Len() && !slices.ContainsFunc(a.Entries(), differs))
	case *Set:
		b, ok := b.(*Set)
		return ok && sameItem(&a.members, &b.members)
	case Time:
		b, ok := b.(Time)
		return ok && a.DateOnly == b.DateOnly && a.Equal(b.Time)
	case HasEqual:
		return a.Equal(b)
	}
	return a == b
}

// Contains reports whether items holds a value equal to item.
func Contains(items []Value, item Value) bool {
	return slices.ContainsFunc(items, func(member Value) bool { return Equal(member, item) })
}

// Compare orders two values as Python's < does, and fails where Python does.
func Compare(a, b Value) (int, error) { return compare(a, b, 0) }

func compare(a, b Value, depth int) (int, error) {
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
		if b, ok := b.(Time); ok {
			return a.Compare(b.Time), nil
		}
	case *List:
		if b, ok := b.(*List); ok {
			return compareItems(a.Items, b.Items, depth)
		}
	case *Tuple:
		if b, ok := b.(*Tuple); ok {
			return compareItems(a.Items, b.Items, depth)
		}
	}
	return 0, fmt.Errorf("cannot order '%s' and '%s'", OrNone(a).Type(), OrNone(b).Type())
}

func compareItems(a, b []Value, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, ErrTooDeep
	}
	for i := range min(len(a), len(b)) {
		if !equal(a[i], b[i], depth) {
			return compare(a[i], b[i], depth+1)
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
	if _, ok := AsFloat(b); !ok {
		return 0, ErrUnordered
	}
	x, y := exact(a), exact(b)
	if x == nil || y == nil {
		return 0, ErrUnordered
	}
	return x.Cmp(y), nil
}

// exact returns a number without rounding, since 2**53+1 differs from the float next to it.
func exact(v Value) *big.Float {
	switch v := v.(type) {
	case Float:
		if math.IsNaN(float64(v)) {
			return nil
		}
		return big.NewFloat(float64(v))
	case BigInt:
		return new(big.Float).SetInt(v.Int)
	}
	number, _ := AsInt(v)
	return new(big.Float).SetInt64(number)
}
