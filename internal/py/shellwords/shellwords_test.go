package shellwords_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/py/shellwords"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		" \n":               nil,
		`a  'b c'd "" #e`:   {"a", "b cd", "", "#e"},
		`a\ b '\' "\"\$\\"`: {"a b", `\`, `"\$\`},
	} {
		words, err := shellwords.Split(line)
		require.NoError(t, err)
		assert.Equal(t, want, words)
	}
	_, err := shellwords.Split(`a "b`)
	require.ErrorIs(t, err, shellwords.ErrOpenQuote)
	_, err = shellwords.Split(`a\`)
	require.ErrorIs(t, err, shellwords.ErrFinalBackslash)
}

func TestJoin(t *testing.T) {
	assert.Equal(t, `a=b/c '' '$(x)' 'it'"'"'s'`, shellwords.Join([]string{"a=b/c", "", "$(x)", "it's"}))
}

func FuzzSplit(f *testing.F) {
	f.Add(`a\ b 'c' "d\""`)
	f.Fuzz(func(t *testing.T, line string) {
		words, _ := shellwords.Split(line)
		words = append(words, line)
		again, err := shellwords.Split(shellwords.Join(words))
		require.NoError(t, err)
		require.Equal(t, words, again)
	})
}
