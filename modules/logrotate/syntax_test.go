package logrotate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParse(f *testing.F) {
	f.Add("weekly\nsize = 1k\n/a\n'/b c' {\n postrotate\n }\n endscript\n}\n")
	f.Add("}\n")
	f.Add("/a { daily }\n")
	f.Add("/a {\nprerotate\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		found, err := parse(lines)
		if err != nil {
			require.Regexp(t, `^\d+: `, err.Error())
		}
		for _, block := range found.blocks {
			require.Contains(t, lines[block.end], "}")
			for _, directive := range block.directives {
				require.Contains(t, lines[directive.line], directive.name)
			}
		}
	})
}
