package lsp

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine/check"
	"gosalt/pillar/reclass"
)

func TestPositionsCountUTF16(t *testing.T) {
	content := newText("a\r\né😀b\rc")
	for offset, at := range map[int]position{0: {0, 0}, 4: {1, 1}, 8: {1, 3}, 10: {2, 0}} {
		assert.Equal(t, at, content.position(offset))
		assert.Equal(t, offset, content.offset(at))
	}
	assert.Equal(t, 9, content.offset(position{1, 99}))
	assert.Equal(t, 0, content.offset(position{-1, -1}))
}

func checkDocument(t *testing.T, content string, model *reclass.Inventory) {
	for _, f := range []file{{"a", modelFile, "a"}, {"a", formulaFile, "a.sls"}, {"a", pillarFile, "top.sls"}, {"a", testFile, ""}} {
		d := readDocument(f, content, model)
		for _, named := range append(d.symbols, readDocument(f, d.finishedAt(len(d.content)), model).symbols...) {
			require.True(t, 0 <= named.start && named.start <= named.end, "%q: %v", content, named)
		}
		for _, named := range d.symbols {
			d.rangeOf(named.span)
			mark(check.Finding{Line: named.start, Column: named.end, Notes: []string{"did you mean " + named.name}}, d.text, folder{})
		}
	}
}

func siteTexts(t testing.TB) (texts []string, model *reclass.Inventory) {
	site, err := os.ReadFile("testdata/site.txtar")
	require.NoError(t, err)
	for _, member := range txtar.Parse(site).Files {
		texts = append(texts, string(member.Data))
	}
	settings := reclass.DefaultSettings()
	settings.OptionalFolders = true
	model, err = reclass.Open(afero.NewMemMapFs(), settings)
	require.NoError(t, err)
	return texts, model
}

func TestEveryStartOfATextCanBeRead(t *testing.T) {
	texts, model := siteTexts(t)
	for _, content := range texts {
		for end := range content {
			checkDocument(t, content[:end], model)
		}
	}
}

func FuzzDocument(f *testing.F) {
	texts, model := siteTexts(f)
	for _, content := range texts {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) { checkDocument(t, content, model) })
}
