package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
)

// The names are those that GNU tar 1.34 lists with --show-transformed-names.
func TestTransform(t *testing.T) {
	for expression, want := range map[string]string{
		`s/^app-1.0/app/`: "app/a+a(b)",
		`s,^[^/]*,top,`:   "top/a+a(b)",
		`s/a/X/2`:         "app-1.0/X+a(b)",
		`s/a/X/2g`:        "app-1.0/X+X(b)",
		`s/A/<&>/ig`:      "<a>pp-1.0/<a>+<a>(b)",
		`s/a+a(b)/\&$1/`:  "app-1.0/&$1",
		`s/\([a-z]\+\)-\([[:digit:].]*\)/\2\/\1/`: "1.0/app/a+a(b)",
		`s/(ap|app)-?/\1_/x`:                      "app_1.0/a+a(b)",
		`s/app/one/;s/one/two/`:                   "two-1.0/a+a(b)",
		`s/app/link/R`:                            "app-1.0/a+a(b)",
		`flags=s;s/app/link/;s/1/2/r`:             "app-2.0/a+a(b)",
	} {
		transforms, err := parseTransforms(expression)
		require.NoError(t, err, expression)
		assert.Equal(t, want, Options{transforms: transforms}.renamed("app-1.0/a+a(b)"), expression)
	}
}

func TestBadTransforms(t *testing.T) {
	for expression, want := range map[string]string{
		"y/a/b/": "has the form", "s/a/b": "lacks its last /", "s/a/b/q": "unknown flag q", `s/\(/b/`: "missing closing )",
	} {
		_, err := parseTransforms(expression)
		assert.ErrorContains(t, err, want)
	}
	for _, expression := range []string{`s/\(a\)\1/b/`, `s/a/\U&/`} {
		_, err := parseTransforms(expression)
		assert.ErrorIs(t, err, args.ErrUnsupported)
	}
}
