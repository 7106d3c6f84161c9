package debconf

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	selections, err := Parse("\ufeff# note\r\na  a/one\tstring two \\\r\n  words\r\n\r\na\ta/failed\terror\t\na a/empty string")
	require.NoError(t, err)
	assert.Equal(t, []Selection{{"a", "a/one", "string", "two   words"}, {"a", "a/empty", "string", ""}}, selections)

	_, err = Parse("\na secret")
	assert.EqualError(t, err, "line 2: expected a package, a question, a type and an answer")
}

func TestAnAnswerStaysOneLine(t *testing.T) {
	for _, selection := range []Selection{{"a", "q", "string", "x\nb q string y"}, {"a", "q r", "string", ""}, {"a", "q", "", "x"}, {"a", "q", "string", `x\`}} {
		assert.Error(t, selection.Check(), selection)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a a/one string two \\\n words\n")
	f.Fuzz(func(t *testing.T, text string) {
		selections, _ := Parse(text)
		for _, selection := range selections {
			assert.False(t, strings.Contains(selection.Value, "\n") || selection.Type == "")
		}
	})
}
