package python

import (
	"slices"
	"testing"
	"time"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

func sourcesOf(t *testing.T, files map[string]string) *Sources {
	fsys := afero.NewMemMapFs()
	for name, text := range files {
		require.NoError(t, afero.WriteFile(fsys, name, []byte(text), 0o644))
	}
	return NewSources(func(Kind) []Folder {
		return []Folder{{Fs: fsys, Dir: "/first"}, {Fs: fsys, Dir: "/second"}, {Fs: fsys, Dir: "/absent"}}
	},
		func(err error) { t.Error(err) })
}

func TestFunctionsAreReadFromTheText(t *testing.T) {
	for _, c := range []struct {
		text string
		want []string
	}{
		{"def a():\n    b = 1\ndef _c(): pass\n# def d():\n", []string{"m.a"}},
		{"\ufeff__virtualname__ = 'v'\r\nif x:\r\n    def a(): pass", []string{"m.a", "v.a"}},
		{"def __virtual__():\n    return 'v' if 'x.y' in __salt__ else False\ndef a():\n    return 'w'\n", []string{"m.a", "v.a"}},
		{"__func_alias__ = {\n    'in_': 'in',\n}\nb = other.b\n", []string{"m.in_", "m.in", "m.b"}},
	} {
		assert.Equal(t, c.want, slices.Collect(sourcesOf(t, map[string]string{"/first/m.py": c.text}).Names(Modules)), c.text)
	}
}

func TestWhichFilesAreModules(t *testing.T) {
	sources := sourcesOf(t, map[string]string{
		"/first/m.py": "def a(): pass", "/second/m.py": "def shadowed(): pass", "/second/p/__init__.py": "from .x import *\ndef b(): pass",
		"/first/_private.py": "def c(): pass", "/first/README": "def d(): pass", "/first/m.py.orig": "def e(): pass", "/first/data/x.py": "def f(): pass",
	})
	assert.Equal(t, []string{"m.a", "p.b"}, slices.Collect(sources.Names(Modules)))
	assert.True(t, sources.MayDefine(Modules, "p.imported"))
	assert.False(t, sources.MayDefine(Modules, "m.imported"))
}

func TestSetsGrain(t *testing.T) {
	sources := sourcesOf(t, map[string]string{"/first/g.py": "g = {'a': 1,\n 'b': 2}\ng['c'] = 3\nif __grains__['os'] == 'shell':\n  pass"})
	for name, sets := range map[string]bool{"a": true, "b": true, "c": true, "os": false, "shell": false} {
		assert.Equal(t, sets, sources.SetsGrain(name), name)
	}
}

func TestShowsAllKeys(t *testing.T) {
	for body, shows := range map[string]bool{
		"return {'a': f(x)}":                        true,
		"g = {}\nif x:\n  g['a'] = 1\nreturn g":     true,
		"g = {'a': []}\ng['a'].append(1)\nreturn g": true,
		"return load(path)":                         false,
		"return {name: 1}":                          false,
		"return {'a': 1, name: 2}":                  false,
		"return {'a' + x: 1}":                       false,
		"if x: return other":                        false,
		"g = load(path)\nreturn g":                  false,
		"g = {}\ng[name] = 1\nreturn g":             false,
		"g = {}\ng.update(x)\nreturn g":             false,
		"g = {}\nfill(g)\nreturn g":                 false,
		"from data import g\ndef f():\n  return g":  false,
	} {
		assert.Equal(t, shows, showsAllKeys(body), body)
	}
}

func TestValuesSurviveTheWire(t *testing.T) {
	moment := time.Date(2020, 2, 3, 0, 0, 0, 0, time.UTC)
	keyed := value.NewDict()
	keyed.Set(value.NewTuple(value.Int(1)), value.NewSet(value.Bool(true)))
	sent := value.NewList(value.None, value.Float(1), value.Str("é\n"), value.Str("\xff"), value.Bytes("\x00\xff"), keyed,
		value.Time{Time: moment, DateOnly: true}, value.Time{Time: moment}, value.Time{Time: moment, Zoned: true})
	line, err := marshal(sent)
	require.NoError(t, err)
	got, err := unmarshal(line, nil)
	require.NoError(t, err)
	assert.Equal(t, value.Repr(sent), value.Repr(got))

	sent.Append(sent)
	_, err = marshal(sent)
	assert.ErrorContains(t, err, "holds itself")
}

func FuzzUnmarshal(f *testing.F) {
	f.Add([]byte(`{"dict": [1, {"set": [{"bytes": "AA=="}]}, {"date": "2020-02-03"}, null]}`))
	f.Add([]byte(`{"dict": [{"list": []}, 1]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		got, err := unmarshal(line, nil)
		assert.True(t, got != nil || err != nil)
	})
}

func FuzzScan(f *testing.F) {
	f.Add("__virtualname__ = 'v'\ndef a():\n  return {'k': 1}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, function := range scan(Grains, &diag.Source{Text: text}, "m.py", "m").functions {
			assert.Contains(t, text, function)
		}
	})
}
