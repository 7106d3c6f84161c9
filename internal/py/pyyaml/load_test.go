package pyyaml_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

func load(text string, dialect pyyaml.Dialect) (value.Value, error) {
	return pyyaml.Load(&diag.Source{Name: "f.yml", Text: text}, dialect)
}

func mustLoad(t testing.TB, text string, dialect pyyaml.Dialect) value.Value {
	t.Helper()
	loaded, err := load(text, dialect)
	require.NoError(t, err, text)
	return loaded
}

func TestLoadReadsAlikeInBothDialects(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "None",
		"# only a comment":                    "None",
		"[yes, Off, y, ~, None, '1']":         "[True, False, 'y', None, 'None', '1']",
		"[0x1F, 0b11, 1_000, -010, 22:22]":    "[31, 3, 1000, -8, 1342]",
		"[1., .5, 1e3, 1.0e+3, -.5, 1:30.5]":  "[1.0, 0.5, '1e3', 1000.0, '-.5', 90.5]",
		"18446744073709551616":                "18446744073709551616",
		"[!!str 1, !!float 1, !!binary aGk=]": "['1', 1.0, b'hi']",
		"[!!set {a}, !!pairs [a: 1]]":         "[{'a'}, [('a', 1)]]",
		"{url: http://x/a?b=c, ? k : v}":      "{'url': 'http://x/a?b=c', 'k': 'v'}",
		"? k\n: [a?]":                         "{'k': ['a?']}",
		`["a\/b", a\/b, "a\\/b"]`:             `['a/b', 'a\\/b', 'a\\/b']`,
		"%YAML 1.2\n---\nyes":                 "True",
		"a: |\r\n  x\r\n  é\r\n":              `{'a': 'x\né\n'}`,
	} {
		assert.Equal(t, want, value.Repr(mustLoad(t, text, pyyaml.Salt)), text)
		assert.Equal(t, want, value.Repr(mustLoad(t, text, pyyaml.Reclass)), text)
	}
}

func TestDialectsDiffer(t *testing.T) {
	for _, c := range []struct{ text, salt, reclass string }{
		{"0644", "644", "420"},
		{"2020-01-02", "'2020-01-02'", "datetime.date(2020, 1, 2)"},
		{"{z: 3, <<: {x: 1, w: 0}, x: 2}", "{'w': 0, 'z': 3, 'x': 2}", "{'x': 2, 'w': 0, 'z': 3}"},
	} {
		assert.Equal(t, c.salt, value.Repr(mustLoad(t, c.text, pyyaml.Salt)))
		assert.Equal(t, c.reclass, value.Repr(mustLoad(t, c.text, pyyaml.Reclass)))
	}
	assert.Equal(t, "{'a': 2}", value.Repr(mustLoad(t, "{a: 1, a: 2}", pyyaml.Reclass)))
	assert.Equal(t, "{'a': 1}", value.Repr(mustLoad(t, "<<: [{a: 1}, {a: 2}]", pyyaml.Reclass)))
}

func TestErrorsNameLineAndCause(t *testing.T) {
	laughs := "l0: &l0 [x]\n"
	for i := range 9 {
		laughs += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 9))
	}
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"a:\n  b: 1\n\tc: 2\n", 3, "tab"},
		{"a:\n\t- 1\n", 2, "tab"},
		{"a: 1\nb: 2\na: 3\n", 3, "first defined at f.yml:1"},
		{"a:\n  b:\n    - 1\n   - 2\n", 4, "the mapping starts at f.yml:2"},
		{"a: 1\nb: x: y\n", 2, "quote a value that holds ': '"},
		{"a: 1\nb: [1, 2\nc: 3\n", 3, "the bracket starts at f.yml:2"},
		{"a: 1\nb: 'x\nc: 3\n", 2, "never closed"},
		{"a: 1\nword\nc: 3\n", 2, "neither"},
		{"a: 1\nb: *none\n", 2, "*none has no anchor"},
		{"a: 1\nb: @x\n", 2, "cannot start with '@'"},
		{"a: 1\nb: \x1b\n", 2, "U+001B"},
		{"a: 1\nb: !x 1\n", 2, "the tag !x"},
		{"a: 1\nb: {{ x }}\n", 2, "not rendered"},
		{"a: 1\nb: {c:}\n", 2, "a space after its colon"},
		{"a: [x?]\nb: =\n", 2, "reserved"},
		{"a: 1\n---\nb: 2\n", 2, "second YAML document"},
		{"a: &x\n  - *x\n", 2, "inside its own anchor"},
		{strings.Repeat("[", 600) + strings.Repeat("]", 600), 1, "nested deeper"},
		{strings.Repeat("[", 20000), 1, "nested deeper"},
		{strings.Repeat("1", 5000), 1, "digits"},
		{laughs, 7, "aliases expand"},
	} {
		_, err := load(c.text, pyyaml.Salt)
		var fault *diag.Error
		require.ErrorAs(t, err, &fault, c.cause)
		assert.Equal(t, c.line, int(fault.Pos.Line), c.cause)
		assert.ErrorContains(t, err, c.cause)
	}
}

func TestPlacesPointIntoTheTemplate(t *testing.T) {
	template := &diag.Source{Name: "init.sls"}
	rendered := &diag.Source{Text: "a:\n- x\n", Origins: []diag.Pos{template.At(7), template.At(9)}}
	loaded, err := pyyaml.Load(rendered, pyyaml.Salt)
	require.NoError(t, err)
	entry := loaded.(*value.Dict).Entries()[0]
	assert.Equal(t, "init.sls:7", entry.Pos.String())
	assert.Equal(t, "init.sls:9", entry.Value.(*value.List).Pos(0).String())
}

func TestAnAliasIsACopy(t *testing.T) {
	dict := mustLoad(t, "a: &x [1]\nb: *x", pyyaml.Salt).(*value.Dict)
	dict.Field("a").(*value.List).Append(value.Int(2))
	assert.Equal(t, "{'a': [1, 2], 'b': [1]}", value.Repr(dict))
}

func TestSplitArguments(t *testing.T) {
	args := pyyaml.SplitArguments([]string{"1", "1_0", "None", "a: b", "- a", "[a]", "x #y", "a==b", "", "k={a: 1}", "mode=0644", "1=2"})
	assert.Equal(t, "[1, '1_0', None, 'a: b', '- a', ['a'], 'x #y', 'a==b', '', '1=2']", value.Repr(value.NewList(args.Positional...)))
	assert.Equal(t, "{'k': {'a': 1}, 'mode': 644}", value.Repr(args.Keywords))
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"a: &x [1, {b?: \"\\/\"}]\nc: {<<: {d: *x}}", "- !!set {a}\n- 2001-02-03 04:05:06 +1", "? |\n x\n: 1:30.5"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, salt bool) {
		dialect := pyyaml.Reclass
		if salt {
			dialect = pyyaml.Salt
		}
		loaded, err := load(text, dialect)
		if err != nil {
			var fault *diag.Error
			require.ErrorAs(t, err, &fault)
			require.Positive(t, fault.Pos.Line)
			return
		}
		_, err = pyyaml.Dump(loaded, pyyaml.Options{Anchors: true})
		require.NoError(t, err)
	})
}

func BenchmarkLoad(b *testing.B) {
	text := strings.Repeat("- name: web01\n  port: 8080\n  address: ${_param:address}\n  enabled: true\n", 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _ = load(text, pyyaml.Reclass)
	}
}
