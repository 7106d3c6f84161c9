package pyjson_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

func load(text string) (value.Value, error) {
	return pyjson.Load(&diag.Source{Name: "f.json", Text: text})
}

func TestLoadThenAppend(t *testing.T) {
	const nested = `{"b": [1, {}], "a": null}`
	for _, c := range []struct {
		text    string
		options pyjson.Options
		want    string
	}{
		{nested, pyjson.Options{}, nested},
		{nested, pyjson.Options{SortKeys: true, Indent: 1}, "{\n \"a\": null,\n \"b\": [\n  1,\n  {}\n ]\n}"},
		{nested, pyjson.Options{ItemSeparator: ",", KeySeparator: ":"}, `{"b":[1,{}],"a":null}`},
		{"[1]", pyjson.Options{Multiline: true}, "[\n1\n]"},
		{"[1]", pyjson.Options{Indent: 2, Level: 1}, "[\n    1\n  ]"},
		{"[1E2, 1e20, NaN, -Infinity, 18446744073709551616]", pyjson.Options{}, "[100.0, 1e+20, NaN, -Infinity, 18446744073709551616]"},
		{`"\u00e9\/\n\u0001"`, pyjson.Options{}, `"é/\n\u0001"`},
		{`"é🙂"`, pyjson.Options{ASCII: true}, `"\u00e9\ud83d\ude42"`},
	} {
		loaded, err := load(c.text)
		require.NoError(t, err)
		got, err := pyjson.Append(nil, loaded, c.options)
		require.NoError(t, err)
		assert.Equal(t, c.want, string(got))
	}
}

func TestLoadErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "f.json:1: invalid JSON: expected a value",
		"[1,\n]":                  "f.json:2: invalid JSON: expected a value",
		"{\n'a': 1}":              "f.json:2: invalid JSON: expected a key in double quotes",
		"[1\n2]":                  "f.json:2: invalid JSON: expected ',' or ']'",
		"1\n2":                    "f.json:2: invalid JSON: expected the end",
		"\n\"a":                   "f.json:2: invalid JSON: the quote",
		strings.Repeat("[", 1000): "nested deeper",
	} {
		_, err := load(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAppendErrors(t *testing.T) {
	cycle := value.NewList()
	cycle.Append(cycle)
	mixed := value.NewDict().With("a", value.None)
	mixed.Set(value.Int(1), value.None)
	doubling := value.NewList()
	for range 60 {
		doubling = value.NewList(doubling, doubling)
	}
	for want, v := range map[string]value.Value{"nested deeper": cycle, "cannot sort": mixed, "type set": value.NewSet(), "limit of 1 MiB": doubling} {
		_, err := pyjson.Append(nil, v, pyjson.Options{SortKeys: true, Limit: 1 << 20})
		assert.ErrorContains(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "\u00e9", true, null], "b": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := load(text)
		if len(text) < value.MaxDepth && !strings.ContainsAny(text, "NI") {
			require.Equal(t, json.Valid([]byte(text)), err == nil)
		}
		if err != nil {
			return
		}
		if out, err := pyjson.Append(nil, loaded, pyjson.Options{}); err == nil {
			_, err = load(string(out))
			require.NoError(t, err)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	data, err := load("[" + strings.Repeat(`{"name": "web01", "port": 8080, "url": "http://example.org/a", "enabled": true},`, 1000) + "1]")
	require.NoError(b, err)
	var out []byte
	for b.Loop() {
		out, _ = pyjson.Append(out[:0], data, pyjson.Options{Indent: 2, SortKeys: true, ASCII: true})
	}
	b.SetBytes(int64(len(out)))
}

func TestTooManyValues(t *testing.T) {
	_, err := pyjson.Load(&diag.Source{Text: "[" + strings.Repeat("1,", value.MaxValues) + "1]"})
	assert.ErrorIs(t, err, value.ErrTooMany)
}
