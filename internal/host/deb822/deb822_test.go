package deb822

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReading(t *testing.T) {
	paragraphs := slices.Collect(Paragraphs("# note: x\r\nName: one\r\nList: a\r\n# b\r\n c\r\n \r\n\r\nName:two"))
	assert.Len(t, paragraphs, 2)
	assert.Equal(t, "one", paragraphs[0].Get("name"))
	assert.Equal(t, []string{"a", "c"}, paragraphs[0].Words("List"))
	assert.Equal(t, map[string]string{"Name": "two"}, maps.Collect(paragraphs[1].Fields()))
}

func TestWith(t *testing.T) {
	for _, test := range []struct{ before, name, value, after string }{
		{"", "A", "1", "A: 1\n"},
		{"# c\nA: 1\n more\nB: 2\n\n", "A", "3", "# c\nA: 3\nB: 2\n\n"},
		{"A: 1\n\n\n", "B", "2", "A: 1\nB: 2\n\n\n"},
		{"A: 1", "B", "2", "A: 1\nB: 2\n"},
		{"A: 1\nB: 2\n", "a", "", "B: 2\n"},
		{"A: 1", "B", "", "A: 1"},
	} {
		assert.Equal(t, Paragraph(test.after), Paragraph(test.before).With(test.name, test.value))
	}
}

func FuzzParagraphs(f *testing.F) {
	f.Add("A: 1\n more\n\n# c\nB:\n")
	f.Fuzz(func(t *testing.T, text string) {
		var joined strings.Builder
		for paragraph := range Paragraphs(text) {
			joined.WriteString(string(paragraph))
			assert.Contains(t, paragraph.With("Probe", "x").Get("Probe"), "x")
		}
		assert.Equal(t, text, joined.String())
	})
}
