package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// reclassCase is a file of testdata/pillar/cases, whose README gives the format.
type reclassCase struct {
	header   map[string][]string
	expected string
}

func unpackReclassCase(t *testing.T, text []byte) reclassCase {
	t.Helper()
	archive := txtar.Parse(text)
	unpacked := reclassCase{header: map[string][]string{"args": {"-b", ".", "-o", "json", "--nodeinfo", "n1"}}}
	for line := range strings.Lines(string(archive.Comment)) {
		if field, rest, _ := strings.Cut(line, ":"); slices.Contains([]string{"args", "fails", "prints", "tags"}, field) {
			words, err := shellwords.Split(rest)
			require.NoError(t, err)
			unpacked.header[field] = words
		}
	}
	t.Chdir(t.TempDir())
	t.Setenv("HOME", t.TempDir())
	require.NoError(t, os.Mkdir("classes", 0o755))
	require.NoError(t, os.Mkdir("nodes", 0o755))
	for _, file := range archive.Files {
		if file.Name == "expected" {
			unpacked.expected = string(file.Data)
		} else {
			writeReclassFile(t, strings.Fields(file.Name), file.Data)
		}
	}
	return unpacked
}

func writeReclassFile(t *testing.T, title []string, data []byte) {
	t.Helper()
	path, options := title[0], title[1:]
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	if slices.Contains(options, "->") {
		require.NoError(t, os.Symlink(options[1], path))
		return
	}
	if slices.Contains(options, "no-eol") {
		data = bytes.TrimSuffix(data, []byte("\n"))
	}
	if slices.Contains(options, "crlf") {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	if slices.Contains(options, "bom") {
		data = append([]byte("\ufeff"), data...)
	}
	require.NoError(t, os.WriteFile(path, data, 0o644))
}

func callReclass(t *testing.T, arguments ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = runReclass(t.Context(), arguments, &out, &errs)
	return status, out.String(), errs.String()
}

// comparedPart returns reclass's JSON without paths, times and the order of listed folders.
func comparedPart(t *testing.T, text string, sortKeys bool) string {
	t.Helper()
	data, err := pyjson.Load(&diag.Source{Text: text})
	require.NoError(t, err)
	var parts []value.Value
	document := data.(*value.Dict)
	nodes := value.NewDict().With("", document)
	if listed, ok := document.Field("nodes").(*value.Dict); ok {
		nodes = listed
		indexes, err := pyjson.Append(nil, value.NewList(document.Field("classes"), document.Field("applications")), pyjson.Options{SortKeys: true})
		require.NoError(t, err)
		parts = append(parts, value.Str(indexes))
	}
	for name, node := range nodes.All() {
		parts = append(parts, name)
		for _, field := range []string{"classes", "applications", "environment", "exports", "parameters"} {
			parts = append(parts, node.(*value.Dict).Field(field))
		}
	}
	out, err := pyjson.Append(nil, value.NewList(parts...), pyjson.Options{Indent: 1, SortKeys: sortKeys})
	require.NoError(t, err)
	return string(out)
}

func TestReclassCases(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/pillar/cases/*/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			c := unpackReclassCase(t, text)
			status, stdout, stderr := callReclass(t, c.header["args"]...)
			if words, fails := c.header["fails"]; fails {
				assert.NotZero(t, status)
				assert.Empty(t, stdout)
				assert.NotEmpty(t, stderr)
				for _, word := range words {
					assert.Contains(t, stderr, word)
				}
				return
			}
			require.Zero(t, status, stderr)
			for _, text := range c.header["prints"] {
				assert.Contains(t, stdout, text)
			}
			if c.header["prints"] == nil {
				unordered := slices.Contains(c.header["tags"], "unordered")
				assert.Equal(t, comparedPart(t, c.expected, unordered), comparedPart(t, stdout, unordered))
			}
		})
	}
}

// The inventory is written node by node, and must look as if it were written at once.
func TestReclassInventoryLayout(t *testing.T) {
	unpackReclassCase(t, []byte(`
-- classes/a.yml --
{applications: [x], parameters: {text: "two\nlines\n\n", empty: {}}}
-- nodes/n1.yml --
classes: [a]
-- nodes/n2.yml --
parameters: {long: é `+strings.Repeat("word ", 40)+`}
`))
	for _, pretty := range []bool{true, false} {
		jsonOptions, yamlOptions, flag := pyjson.Options{Indent: 2, ASCII: true}, pyyaml.Options{}, "--pretty-print"
		if !pretty {
			jsonOptions = pyjson.Options{ItemSeparator: ",", KeySeparator: ":", ASCII: true}
			yamlOptions, flag = pyyaml.Options{Layout: pyyaml.Flow}, "--pretty-print=false"
		}
		_, streamed, _ := callReclass(t, "-b.", "-i", "-ojson", flag)
		data, err := pyjson.Load(&diag.Source{Text: streamed})
		require.NoError(t, err)
		whole, err := pyjson.Append(nil, data, jsonOptions)
		require.NoError(t, err)
		assert.Equal(t, string(whole)+"\n", streamed)

		_, streamed, _ = callReclass(t, "-b.", "-i", flag)
		fromYAML, err := pyyaml.Load(&diag.Source{Text: streamed}, pyyaml.Reclass)
		require.NoError(t, err)
		whole, err = pyyaml.Append(nil, fromYAML, yamlOptions)
		require.NoError(t, err)
		assert.Equal(t, string(whole)+"\n", streamed)
		assert.Equal(t, value.Str("two\nlines\n\n"), value.Lookup(fromYAML, "nodes:n1:parameters:text", ":"))
	}
}
