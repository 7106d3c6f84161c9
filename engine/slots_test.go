package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSlot(t *testing.T) {
	parsed, err := parseSlot(`test.arg('a, b)', n=[1, 2]).kwargs.n ~ .txt`)
	require.NoError(t, err)
	assert.Equal(t, slot{function: "test.arg", words: []string{"'a, b)'", "n=[1, 2]"}, path: "kwargs.n", suffix: ".txt"}, parsed)
	_, err = parseSlot("test.echo('a)")
	assert.ErrorContains(t, err, "lacks a bracket or a quote")
}

func FuzzParseSlot(f *testing.F) {
	f.Add(`test.arg('a', n={b: [1]}).kwargs ~ x`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, _ := parseSlot(text)
		for _, word := range parsed.words {
			assert.Contains(t, text, word)
		}
	})
}
