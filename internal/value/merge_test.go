package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMerge(t *testing.T) {
	base := dict(Str("d"), dict(Str("x"), Int(1)), Str("l"), NewList(Int(1), Int(2)))
	update := dict(Str("n"), None, Str("l"), NewList(Int(2), Int(3)), Str("d"), dict(Str("y"), Int(2)))
	for _, row := range []struct {
		strategy   string
		mergeLists bool
		want       string
	}{
		{"smart", false, "{'d': {'x': 1, 'y': 2}, 'l': [2, 3], 'n': None}"},
		{"recurse", true, "{'d': {'x': 1, 'y': 2}, 'l': [1, 2, 3], 'n': None}"},
		{"overwrite", true, "{'d': {'y': 2}, 'l': [2, 3], 'n': None}"},
		{"list", false, "{'d': [{'x': 1}, {'y': 2}], 'l': [[1, 2], [2, 3]]}"},
	} {
		merged, err := Merge(base, update, row.strategy, row.mergeLists)
		require.NoError(t, err)
		assert.Equal(t, row.want, Repr(merged), row.strategy)
	}
	_, err := Merge(base, update, "deep", false)
	assert.ErrorContains(t, err, `"deep" is not supported`)
}

func TestMergeChangesNoInputAndIsIdempotent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, update, mergeLists := dicts(3).Draw(t, "base"), dicts(3).Draw(t, "update"), rapid.Bool().Draw(t, "lists")
		before := Repr(NewList(base, update))
		once, err := Merge(base, update, "smart", mergeLists)
		require.NoError(t, err)
		twice, err := Merge(once, update, "smart", mergeLists)
		require.NoError(t, err)
		require.Equal(t, Repr(once), Repr(twice))
		require.Equal(t, before, Repr(NewList(base, update)))
	})
}

func TestDeepCopySharesNothing(t *testing.T) {
	var wipe func(Value)
	wipe = func(v Value) {
		switch v := v.(type) {
		case *List:
			for i, item := range v.Items {
				wipe(item)
				v.Items[i] = Str("wiped")
			}
		case *Dict:
			for key, item := range v.All() {
				wipe(item)
				v.Set(key, Str("wiped"))
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		original := trees(3).Draw(t, "tree")
		before, clone := Repr(original), DeepCopy(original)
		require.True(t, Equal(original, clone))
		wipe(clone)
		require.Equal(t, before, Repr(original))
	})
}

func TestLookup(t *testing.T) {
	root := dict(
		Str("ports"), dict(Int(80), Str("http"), Bool(true), Str("on"), Float(1.5), Str("half"), None, Str("null")),
		Str("list"), NewList(Str("first"), dict(Str("name"), Str("inner")), Str("last")),
		Str("numbered"), NewList(Str("first"), dict(Int(0), Str("by key"))),
		Str("nothing"), None,
	)
	for path, want := range map[string]Value{
		"ports:80": Str("http"), "ports:yes": Str("on"), "ports:1.5": Str("half"), "ports:~": Str("null"),
		"list:0": Str("first"), "list:-1": Str("last"), "list:name": Str("inner"), "list:1:name": Str("inner"),
		"numbered:0": Str("by key"), "nothing": None,
		"": nil, "ports:81": nil, "ports:": nil, "list:3": nil, "list:-4": nil, "list:0:0": nil, "nothing:a": nil,
	} {
		assert.Equal(t, want, Lookup(root, path, ":"), path)
	}
	assert.Equal(t, Int(1), Lookup(Nest([]string{"a:b", "c"}, Int(1)), "a:b|c", "|"))
}
