package serializer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

func TestFormats(t *testing.T) {
	for _, test := range []struct{ format, options, data, text string }{
		{"yaml", `{}`, `{"b": [1], "a": null}`, "a: null\nb:\n- 1"},
		{"yaml", `{"default_flow_style": true}`, `{"b": [1]}`, "{b: [1]}"},
		{"json", `{"indent": null, "separators": [",", ":"]}`, `{"b": "é", "a": 1}`, `{"a":1,"b":"\u00e9"}`},
		{"toml", `{}`, `{"t": {"a": [1, 1.5, true, "x"]}}`, "[t]\na = [ 1, 1.5, true, \"x\",]\n"},
		{"toml", `{}`, `{"t": {"u": {}}, "s": {}, "b.c": "\"\\\n\u0001"}`,
			`"b.c" = "\"\\\n\u0001"` + "\n\n[s]\n\n[t.u]\n"},
		{"toml", `{}`, `{"l": [{"t": {"a": 1}, "n": 1}, {"m": [{}]}], "x": [1, {"a": 1e-7}]}`,
			"x = [ 1, { a = 1e-7 },]\n[[l]]\nn = 1\n\n[l.t]\na = 1\n[[l]]\n\n[[l.m]]\n\n"},
		{"configparser", `{}`, `{"s": {"a": "1\n2"}, "DEFAULT": {}}`, "[DEFAULT]\n\n[s]\na = 1\n\t2\n\n"},
		{"keyvalue", `{"separator": ": "}`, `{"a": "1", "b": "x y"}`, "a: 1\nb: x y"},
	} {
		format, err := New(test.format, false, []*value.Dict{load(t, test.options).(*value.Dict)})
		require.NoError(t, err)
		text, err := format.Write(load(t, test.data))
		require.NoError(t, err)
		assert.Equal(t, test.text, text)
		again, err := format.Read(&diag.Source{Text: text})
		require.NoError(t, err)
		assert.True(t, value.Equal(load(t, test.data), again), value.Repr(again))
	}
}

func TestWhatAFormatCannotHold(t *testing.T) {
	for _, name := range []string{"toml", "configparser", "keyvalue"} {
		format, err := New(name, false, nil)
		require.NoError(t, err)
		_, err = format.Write(load(t, `[1]`))
		assert.Error(t, err, name)
		_, err = format.Read(&diag.Source{Text: "no setting"})
		assert.Error(t, err, name)
	}
	_, err := New("msgpack", false, nil)
	assert.ErrorIs(t, err, args.ErrUnsupported)
	_, err = New("xml", false, nil)
	assert.ErrorContains(t, err, "could not be found")
}

func load(t *testing.T, text string) value.Value {
	data, err := pyjson.Load(&diag.Source{Text: text})
	require.NoError(t, err)
	return data
}

func FuzzINISurvivesRewriting(f *testing.F) {
	f.Add("[a]\nKey: one\n  two\n; note\n[b]\nx=\n")
	f.Fuzz(func(t *testing.T, text string) {
		format, err := New("configparser", false, nil)
		require.NoError(t, err)
		data, err := format.Read(&diag.Source{Text: text})
		if err != nil {
			return
		}
		written, err := format.Write(data)
		require.NoError(t, err)
		again, err := format.Read(&diag.Source{Text: written})
		require.NoError(t, err)
		assert.True(t, value.Equal(data, again), "%s became %s", value.Repr(data), value.Repr(again))
	})
}
