package pattern_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

func compile(t require.TestingT, source string, flags pattern.Flags) *pattern.Regexp {
	re, err := pattern.Compile(source, flags)
	require.NoError(t, err)
	return re
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		source     string
		flags      pattern.Flags
		text, want string
	}{
		{`\w+`, 0, "café a\u0301", "['café', 'a']"},
		{`\b\w+`, pattern.ASCII, "éa", "['a']"},
		{`(?P<x>a)(b)?`, 0, "aba", "[('a', 'b'), ('a', None)]"},
		{`a{,2}{`, 0, "aaa{", "['aa{']"},
		{`a++a`, 0, "aaa", "[]"},
		{`|a`, 0, "a", "['', 'a', '']"},
		{`.$`, 0, "a\nb\n", "['b']"},
		{`.\Z`, 0, "a\n", "[]"},
		{`^B`, pattern.Multiline | pattern.IgnoreCase, "a\nb", "['b']"},
		{"(?x) a [ ] # comment\n b", 0, "a b", "['a b']"},
		{`[a-c-[b]]`, 0, "b] []", "['b]', '[]']"},
		{`(?P<q>['"]).(?P=q)`, 0, `'a" "b"`, `[('"',)]`},
		{`(<)?a(?(1)>|!)`, 0, "<a> a! a>", "[('<',), (None,)]"},
	} {
		matches, err := compile(t, c.source, c.flags).Matches(c.text, 0)
		require.NoError(t, err)
		found := value.NewList()
		for _, match := range matches {
			if groups := match.Groups(); len(groups.Items) > 0 {
				found.Append(groups)
			} else {
				found.Append(value.Str(match.Text()))
			}
		}
		assert.Equal(t, c.want, value.Repr(found), c.source)
	}
}

func TestSubAndSplit(t *testing.T) {
	re := compile(t, `(?P<key>\w)=(x)?`, 0)
	got, count, err := re.Sub(`\g<key>\2$1\n`, "é=a=x b=", 2)
	require.NoError(t, err)
	assert.Equal(t, "é$1\nax$1\n b=", got)
	assert.Equal(t, 2, count)
	pieces, err := re.Split("1 é=2", 0)
	require.NoError(t, err)
	assert.Equal(t, "['1 ', 'é', None, '2']", value.Repr(pieces))
	for _, replacement := range []string{`\3`, `\g<no>`, `\q`, `\`} {
		_, _, err = re.Sub(replacement, "", 0)
		assert.ErrorContains(t, err, "invalid replacement")
	}
}

func TestInvalidPatterns(t *testing.T) {
	for _, source := range []string{"(", ")", "[a", "*", "a**", `\q`, `\1`, "[z-a]", "a(?i)", "(?<n>a)", "a{2,1}", strings.Repeat("(", 300)} {
		_, err := pattern.Compile(source, 0)
		assert.ErrorContains(t, err, "invalid regular expression", source)
	}
}

func TestBacktrackingIsCutOffWithoutShowingTheText(t *testing.T) {
	_, err := compile(t, `(a|aa)+\1$`, 0).Search(strings.Repeat("a", 80) + "secret")
	require.ErrorContains(t, err, "backtracks past the limit")
	assert.NotContains(t, err.Error(), "secret")
}

func TestMatchesAreLimited(t *testing.T) {
	_, err := compile(t, "a", 0).Matches(strings.Repeat("a", pattern.MaxMatches+1), 0)
	assert.ErrorContains(t, err, "limit")
}

func TestEscapedTextMatchesItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		match, err := compile(t, pattern.Escape(text), pattern.Verbose).Match(text)
		require.NoError(t, err)
		require.NotNil(t, match)
		assert.Equal(t, text, match.Text())
	})
}

func TestParseFlags(t *testing.T) {
	flags, err := pattern.ParseFlags(value.NewList(value.Str("ignorecase"), value.Int(8)))
	require.NoError(t, err)
	assert.Equal(t, pattern.IgnoreCase|pattern.Multiline, flags)
	_, err = pattern.ParseFlags(value.Str("MULTI"))
	assert.ErrorContains(t, err, "'MULTI' is not a flag")
}

func TestGlob(t *testing.T) {
	for _, c := range []struct{ glob, matching, other string }{
		{"web*", "web/1", "Web1"},
		{"*a*b", "aab", "aba"},
		{"?", "é", ""},
		{"[!a-c]", "d", "b"},
		{"[]a-]", "-", "b"},
		{"[a", "[a", "a"},
		{`\*`, `\x`, "*"},
	} {
		assert.True(t, pattern.Glob(c.glob, c.matching), c.glob)
		assert.False(t, pattern.Glob(c.glob, c.other), c.glob)
	}
}

func FuzzRegexp(f *testing.F) {
	f.Add(`(?i)(?P<a>[\w-]{,2})\b(?(a)x|\1)*+`, `\g<a>\0`, "ab é")
	f.Fuzz(func(t *testing.T, source, replacement, text string) {
		pattern.Glob(source, text)
		re, err := pattern.Compile(source, 0)
		if err != nil {
			return
		}
		_, _, _ = re.Sub(replacement, text, 0)
		if same, _, err := re.Sub(`\g<0>`, text, 0); err == nil {
			require.Equal(t, text, same)
		}
	})
}
