package file

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func numbered(format string) string {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestDiff(t *testing.T) {
	for name, test := range map[string]struct{ old, updated, want string }{
		"text":              {"a\nb\n", "a\nc\n", "--- \n+++ \n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"},
		"from nothing":      {"", "a\n", "--- \n+++ \n@@ -0,0 +1 @@\n+a\n"},
		"no final newline":  {"a", "b", "--- \n+++ \n@@ -1 +1 @@\n-a+b"},
		"Latin-1":           {"caf\xe9\n", "tea\n", "--- \n+++ \n@@ -1 +1 @@\n-café\n+tea\n"},
		"binary":            {"\x00", "\x00\x01", "Replace binary file"},
		"to binary":         {"a", "\x00", "Replace text file with binary file"},
		"from binary":       {"\xff\xfe", "a", "Replace binary file with text file"},
		"large":             {"a", strings.Repeat("b", maxDiffSize+1), largeChange},
		"scattered changes": {numbered("%d\nold\n"), numbered("%d\nnew\n"), largeChange},
		"long file":         {numbered("%d\n"), numbered("%d\n") + "end\n", "--- \n+++ \n@@ -19998,3 +19998,4 @@\n 19997\n 19998\n 19999\n+end\n"},
	} {
		diff, err := AllText.Diff(host.Bytes(test.old), host.Bytes(test.updated))
		require.NoError(t, err)
		assert.Equal(t, test.want, diff, name)
	}
}

func TestTextMayBeCutInsideACharacter(t *testing.T) {
	text, err := IsText(host.Bytes(strings.Repeat("日", 200)))
	require.NoError(t, err)
	assert.True(t, text)
}

func TestTheDiffOfAnAppendixIsTheMatchersOwn(t *testing.T) {
	var old strings.Builder
	for i := range 2 * manyLines {
		fmt.Fprintln(&old, "line", i)
	}
	for _, added := range []string{"one\n", "one\ntwo", "line 7\n\n"} {
		matched, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: diffLines(old.String()), B: diffLines(old.String() + added), Context: 3})
		require.NoError(t, err)
		assert.Equal(t, diffHeader+matched, TextDiff(old.String(), old.String()+added))
	}
}
