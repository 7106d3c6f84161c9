package value

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEqual(t *testing.T) {
	for _, row := range []struct {
		a, b Value
		want bool
	}{
		{Int(1), Bool(true), true},
		{Int(1), Float(1), true},
		{Int(1), Str("1"), false},
		{Int(1<<53 + 1), Float(1 << 53), false},
		{twoToThe(64), Float(1 << 64), true},
		{twoToThe(2000), Float(math.Inf(1)), false},
		{Float(math.NaN()), Float(math.NaN()), false},
		{Str("a"), Bytes("a"), false},
		{None, Bool(false), false},
		{NewList(Int(1)), NewTuple(Int(1)), false},
		{dict(Str("a"), Int(1), Str("b"), Int(2)), dict(Str("b"), Float(2), Str("a"), Int(1)), true},
		{dict(Str("a"), None), dict(Str("b"), None), false},
		{NewSet(Int(1), Int(2)), NewSet(Int(2), Bool(true)), true},
		{noon(0), noon(2), true},
	} {
		assert.Equal(t, row.want, Equal(row.a, row.b), "%s == %s", Repr(row.a), Repr(row.b))
		assert.Equal(t, row.want, Equal(row.b, row.a), "%s == %s", Repr(row.b), Repr(row.a))
	}
}

func TestCompare(t *testing.T) {
	for _, ascending := range [][2]Value{
		{Bool(false), Float(0.5)},
		{Float(1 << 53), Int(1<<53 + 1)},
		{twoToThe(2000), Float(math.Inf(1))},
		{Str("10"), Str("9")},
		{Str("\uffff"), Str("🙂")},
		{NewTuple(Int(1)), NewTuple(Int(1), Int(0))},
		{NewList(None, Int(1)), NewList(None, Int(2))},
		{NewSet(Int(1)), NewSet(Int(2), Int(1))},
	} {
		order, err := Compare(ascending[0], ascending[1])
		require.NoError(t, err)
		assert.Equal(t, -1, order, Repr(NewList(ascending[:]...)))
	}
	_, err := Compare(Int(1), Str("1"))
	require.EqualError(t, err, "cannot order 'int' and 'str'")
	_, err = Compare(Int(1), Float(math.NaN()))
	require.ErrorIs(t, err, ErrUnordered)
	_, err = Compare(NewSet(Int(1)), NewSet(Int(2)))
	require.ErrorIs(t, err, ErrUnordered)
}

func TestTruth(t *testing.T) {
	for _, v := range []Value{nil, None, Bool(false), Int(0), Float(0), Str(""), Bytes(""), NewList(), NewTuple(), NewDict(), NewSet()} {
		assert.False(t, Truth(v), Repr(v))
	}
	for _, v := range []Value{Int(-1), twoToThe(64), Float(math.NaN()), Str("0"), NewList(None), noon(0), &Func{}} {
		assert.True(t, Truth(v), Repr(v))
	}
}

func TestEqualKeysAndOnlyThoseHashAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOfN(keys(), 20, 20).Draw(t, "keys")
		for _, a := range drawn {
			for _, b := range drawn {
				require.Equal(t, Equal(a, b), hashKey(a) == hashKey(b), "%s and %s", Repr(a), Repr(b))
			}
		}
	})
}

func TestOrderAgreesWithEquality(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := trees(1).Draw(t, "a"), trees(1).Draw(t, "b")
		forward, err := Compare(a, b)
		backward, backwardErr := Compare(b, a)
		require.Equal(t, err == nil, backwardErr == nil)
		if err == nil {
			require.Equal(t, forward, -backward)
			require.Equal(t, forward == 0, Equal(a, b))
		}
	})
}
