package logrotate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestALineCanHoldSeveralStatements(t *testing.T) {
	for text, want := range map[string]string{
		"/a {}":                                "{}",
		"/a\n{ monthly missingok }":            "{'monthly': True, 'missingok': True}",
		"/a { daily rotate 3\n}":               "{'daily': True, 'rotate': 3}",
		"/a { # b\ndaily # c\nmonthly 2\n}":    "{'daily': True, 'monthly': 2}",
		"/a { prerotate\ncopy x\nendscript\n}": "{'prerotate': 'copy x'}",
	} {
		found, err := parse(strings.Split(text, "\n"))
		require.NoError(t, err, text)
		assert.Equal(t, want, value.Repr(dataOf(found.blocks[0].directives)), text)
	}
	_, err := parse([]string{"/a { daily }", "/b { rotate 3 }"})
	assert.EqualError(t, err, "2: the block has no closing brace")
}

func FuzzParse(f *testing.F) {
	f.Add("weekly\nsize = 1k\n/a\n'/b c' {\n postrotate\n }\n endscript\n}\n")
	f.Add("}\n")
	f.Add("/a { daily }\n")
	f.Add("/a {\nprerotate\n")
	f.Fuzz(func(t *testing.T, text string) {
		found, err := parse(strings.Split(text, "\n"))
		if err != nil {
			require.Regexp(t, `^\d+: `, err.Error())
		}
		for _, block := range found.blocks {
			require.Contains(t, found.lines[block.end], "}")
			for _, directive := range block.directives {
				require.Contains(t, found.lines[directive.line], directive.name)
			}
		}
	})
}
