package pyyaml_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

func TestDump(t *testing.T) {
	const nested = "{b: [1, [2], {k: v}], a: {}}"
	for _, c := range []struct {
		text    string
		options pyyaml.Options
		want    string
	}{
		{nested, pyyaml.Options{}, "a: {}\nb:\n- 1\n- - 2\n- k: v\n"},
		{nested, pyyaml.Options{Layout: pyyaml.Flow, KeepOrder: true}, nested + "\n"},
		{nested, pyyaml.Options{Layout: pyyaml.Auto}, "a: {}\nb:\n- 1\n- [2]\n- {k: v}\n"},
		{"{z: 1, 2: 2}", pyyaml.Options{ExplicitStart: true, ExplicitEnd: true}, "---\nz: 1\n2: 2\n...\n"},
		{"['yes', '1', 'a: b', '', é, 1.0e+20]", pyyaml.Options{Layout: pyyaml.Flow}, `['yes', '1', 'a: b', '', "\xE9", 1.0e+20]` + "\n"},
		{"k: one two three four", pyyaml.Options{Width: 10, Indent: 4}, "k: one two three\n    four\n"},
		{`["a\nb\n", c, 1, "d \ne"]`, pyyaml.Options{Blocks: true}, "- |\n  a\n  b\n- c\n- 1\n- \"d \\ne\"\n"},
		{`["a\nb\n", 1]`, pyyaml.Options{Style: pyyaml.Literal}, "- |\n  a\n  b\n- ! |-\n  1\n"},
		{`k: "a\nb"`, pyyaml.Options{}, "k: 'a\n\n  b'\n"},
	} {
		got, err := pyyaml.Dump(mustLoad(t, c.text, pyyaml.Salt), c.options)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestDumpOfAListInsideItself(t *testing.T) {
	list := value.NewList()
	list.Append(list)
	got, err := pyyaml.Dump(list, pyyaml.Options{Anchors: true, Layout: pyyaml.Flow})
	require.NoError(t, err)
	assert.Equal(t, "&id001 [*id001]\n", got)
	_, err = pyyaml.Dump(list, pyyaml.Options{})
	assert.ErrorIs(t, err, value.ErrTooDeep)
}

func TestWhatIsDumpedLoadsBack(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("a| |\n|\t|:|#|-|?|,|[|'|\"|\\|/|1|.|é|🙂|no|~|some words ", "|"))
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 20), func(parts []string) value.Value { return value.Str(strings.Join(parts, "")) })
	rapid.Check(t, func(t *rapid.T) {
		original := value.NewDict()
		original.Set(text.Draw(t, "key"), value.NewList(text.Draw(t, "item"), value.Float(rapid.Float64().Draw(t, "number"))))
		dumped, err := pyyaml.Dump(original, pyyaml.Options{
			Layout:       pyyaml.Layout(rapid.IntRange(0, 2).Draw(t, "layout")),
			Width:        rapid.IntRange(5, 80).Draw(t, "width"),
			AllowUnicode: rapid.Bool().Draw(t, "unicode"),
		})
		require.NoError(t, err)
		loaded, err := load(dumped, pyyaml.Salt)
		require.NoError(t, err, dumped)
		require.Equal(t, value.Repr(original), value.Repr(loaded), dumped)
	})
}

func BenchmarkDump(b *testing.B) {
	data := mustLoad(b, strings.Repeat("- {name: web01, port: 8080, url: 'http://example.org/a', enabled: true, address: 192.0.2.1}\n", 1000), pyyaml.Reclass)
	var out []byte
	for b.Loop() {
		out, _ = pyyaml.Append(out[:0], data, pyyaml.Options{})
	}
	b.SetBytes(int64(len(out)))
}
