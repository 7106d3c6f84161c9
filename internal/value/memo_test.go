package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestContainerInsideItself(t *testing.T) {
	build := func() *Dict {
		loop := NewDict()
		return loop.With("a", loop).With("b", loop).With("list", NewList(loop))
	}
	a, b := build(), build()
	assert.Equal(t, "{'a': {...}, 'b': {...}, 'list': [{...}]}", Repr(a))
	assert.True(t, Equal(a, a))
	assert.False(t, Equal(a, b))
	clone := DeepCopy(a)
	assert.NotSame(t, a, clone)
	assert.Same(t, clone, clone.Field("b"))
	Update(a, b, false)
	assert.Same(t, b.Field("list"), a.Field("list"))

	x, y := NewList(), NewList()
	x.Append(x, x)
	y.Append(y, y)
	_, err := Compare(x, y)
	assert.ErrorIs(t, err, ErrTooDeep)
}

// doubled reaches its leaf by 2**60 paths.
func doubled(leaf Value, wrap func(a, b Value) Value) Value {
	for range 60 {
		leaf = wrap(leaf, leaf)
	}
	return leaf
}

func TestDataWithExponentiallyManyPaths(t *testing.T) {
	for name, wrap := range map[string]func(a, b Value) Value{
		"list":  func(a, b Value) Value { return NewList(a, b) },
		"tuple": func(a, b Value) Value { return NewTuple(a, b) },
		"dict":  func(a, b Value) Value { return dict(Str("a"), a, Str("b"), b) },
	} {
		t.Run(name, func(t *testing.T) {
			data := doubled(Int(1), wrap)
			assert.True(t, Equal(data, DeepCopy(data)))
			assert.False(t, Equal(data, doubled(Int(2), wrap)))
			assert.False(t, Hashable(data))
			assert.InDelta(t, maxRepr, len(Repr(data)), 1000)
			merged, err := Merge(dict(None, data), dict(None, doubled(Int(2), wrap)), "smart", false)
			require.NoError(t, err)
			assert.True(t, Equal(merged.Get(None), doubled(Int(2), wrap)))
		})
	}
}

func TestVeryDeepData(t *testing.T) {
	var deep Value = None
	for range 100 * MaxDepth {
		deep = NewList(deep)
	}
	assert.Less(t, len(Repr(deep)), 3*MaxDepth)
	assert.NotSame(t, deep, DeepCopy(deep))
}
