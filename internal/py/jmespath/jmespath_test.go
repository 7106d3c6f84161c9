package jmespath_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/py/jmespath"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

func search(t *testing.T, query string) (value.Value, error) {
	t.Helper()
	data, err := pyjson.Load(&diag.Source{Text: `{"m": {"z": {"p": 1.0}, "a": {"p": 2}},
		"l": [{"n": "b", "s": 0, "t": [1, 2]}, {"n": "a", "s": 5, "t": [3]}, {}]}`})
	require.NoError(t, err)
	return jmespath.Search(query, data)
}

func TestSearch(t *testing.T) {
	for query, want := range map[string]string{
		"m.*.p":                              "[1.0, 2]",
		`keys("m")`:                          "['z', 'a']",
		"no.such[0]":                         "None",
		"l[].t[]":                            "[1, 2, 3]",
		"l[*].t[-1]":                         "[2, 3]",
		"l[::-1].n | [0]":                    "'a'",
		"l[?s].n":                            "['b', 'a']",
		"l[?s >= `5` && !(n == 'b')].n":      "['a']",
		"l[0].{y: n, x: no || s}":            "{'y': 'b', 'x': 0}",
		"sort_by(l[:2], &n)[].s":             "[5, 0]",
		"[avg(l[].s), max(l[].n)]":           "[2.5, 'b']",
		"join('-', map(&type(n), l))":        "'string-string-null'",
		"to_string(merge(m.z, `{\"q\":1}`))": `'{"p":1.0,"q":1}'`,
		"[ceil(`1.5`), to_number('07')]":     "[2, 7]",
	} {
		got, err := search(t, query)
		require.NoError(t, err, query)
		assert.Equal(t, want, value.Repr(got), query)
	}
}

func TestErrors(t *testing.T) {
	for query, want := range map[string]string{
		"l[":                                 "ends too early",
		"l]":                                 "unexpected ]",
		"'a":                                 "never closed",
		"nope(l)":                            "no function nope",
		"length()":                           "takes 1 arguments",
		"sum(l)":                             "must be numbers",
		"l" + strings.Repeat("|[@,@][]", 40): "limit",
	} {
		_, err := search(t, query)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("sort_by(l[?s > `1`], &n)[].{a: t[1:], b: m.*} | [0]")
	f.Fuzz(func(t *testing.T, query string) {
		if got, err := search(t, query); err == nil {
			require.NotNil(t, got)
		}
	})
}
