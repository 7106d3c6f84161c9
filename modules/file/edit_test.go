package file

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// bindEdit fills an edit from the members of a JSON object.
func bindEdit[T any](t *testing.T, members string) (edit T) {
	t.Helper()
	given, err := pyjson.Load(&diag.Source{Text: "{" + members + "}"})
	require.NoError(t, err)
	require.NoError(t, args.Bind(&edit, value.Args{Keywords: given.(*value.Dict)}))
	return edit
}

type editCase struct{ arguments, text, want string }

// checkEdits also holds each edit to changing nothing the second time, and to keeping CRLF endings.
func checkEdits[T any](t *testing.T, edit func(T, string) (string, error), cases []editCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.arguments, func(t *testing.T) {
			bound := bindEdit[T](t, c.arguments)
			if message, fails := strings.CutPrefix(c.want, "error: "); fails {
				_, err := edit(bound, c.text)
				assert.ErrorContains(t, err, message)
				return
			}
			pairs := map[string]string{c.text: c.want, c.want: c.want}
			if strings.Contains(c.text, "\n") {
				pairs[strings.ReplaceAll(c.text, "\n", "\r\n")] = strings.ReplaceAll(c.want, "\n", "\r\n")
			}
			for text, want := range pairs {
				got, err := edit(bound, text)
				require.NoError(t, err)
				assert.Equal(t, want, got, "from %q", text)
			}
		})
	}
}

func TestReplacement(t *testing.T) {
	checkEdits(t, Replacement.Edit, []editCase{
		{`"pattern": "^(a)=\\d", "repl": "\\1=x"`, "a=1\nb=2\n", "a=x\nb=2\n"},
		{`"pattern": "a", "repl": "\\1", "backslash_literal": true`, "a\n", "\\1\n"},
		{`"pattern": "A=1", "repl": "b", "flags": ["IGNORECASE"]`, "a=1\n", "b\n"},
		{`"pattern": "^x", "repl": "b=2", "append_if_not_found": true`, "z\na", "z\na\nb=2\n"},
		{`"pattern": "^x", "repl": "b", "append_if_not_found": true, "flags": ["DOTALL"]`, "a\n", "a\nb\n"},
		{`"pattern": "^x", "repl": "b", "prepend_if_not_found": true, "not_found_content": "c\nd"`, "a\n", "c\nd\na\n"},
		{`"pattern": "a", "repl": "\\2"`, "a", "error: group"},
	})
}

func TestLineEdit(t *testing.T) {
	const text = "[main]\n  size = 1\n  name = x\n[end]\n"
	checkEdits(t, LineEdit.Edit, []editCase{
		{`"mode": "ensure", "content": "new", "after": "size"`, text, "[main]\n  size = 1\n  new\n  name = x\n[end]\n"},
		{`"mode": "ensure", "content": "new", "before": "end"`, text, "[main]\n  size = 1\n  name = x\n  new\n[end]\n"},
		{`"mode": "ensure", "content": "new", "after": "size", "before": "end"`, text, "[main]\n  size = 1\n  new\n[end]\n"},
		{`"mode": "ensure", "content": "size2", "after": "size", "indent": false`, text, "[main]\n  size = 1\nsize2\n  name = x\n[end]\n"},
		{`"mode": "ensure", "content": "new", "after": "main", "before": "end"`, text, "error: at most one line"},
		{`"mode": "ensure", "content": "new", "after": "="`, text, "error: matches lines 2 and 3"},
		{`"mode": "ensure", "content": "new", "after": "absent"`, text, "error: neither"},
		{`"mode": "insert", "content": "x\ny\n", "after": "a"`, "a\nb\n", "a\nx\ny\nb\n"},
		{`"mode": "insert", "content": "new", "after": "main", "before": "end"`, text, "[main]\n  size = 1\n  name = x\nnew\n[end]\n"},
		{`"mode": "insert", "content": "new", "location": "start"`, "a\n", "new\na\n"},
		{`"mode": "insert", "content": "new", "location": "end"`, "a\n", "a\nnew\n"},
		{`"mode": "insert", "content": "new", "location": "end"`, "a", "a\nnew"},
		{`"mode": "insert", "content": "new", "location": "end"`, "", "new\n"},
		{`"mode": "delete", "match": "old$"`, "a old\nb\nc old\n", "b\n"},
		{`"mode": "delete", "content": "f(x"`, "f(x)\nb\n", "b\n"},
		{`"mode": "replace", "content": "size = 2", "match": "size"`, " size = 1\nsize = 3\n", " size = 2\nsize = 3\n"},
		{`"mode": "replace", "content": "new", "match": "old"`, "old 1\nold 2\n", "new\nnew\n"},
		{`"mode": "replace", "content": "# note\nsize = 2", "match": "size"`, "size = 1\n", "# note\nsize = 2\n"},
	})
}

func TestLineEditConverges(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "ab", "  a", "\tc", "c d"})
	anchor := rapid.SampledFrom([]string{"", "a", "^b", "c", "d$"})
	rapid.Check(t, func(t *rapid.T) {
		edit := LineEdit{
			Mode:    rapid.SampledFrom([]string{"ensure", "insert", "replace", "delete"}).Draw(t, "mode"),
			Content: new(word.Draw(t, "content")), Indent: rapid.Bool().Draw(t, "indent"),
			Match: anchor.Draw(t, "match"), Before: anchor.Draw(t, "before"), After: anchor.Draw(t, "after"),
			Location: rapid.SampledFrom([]string{"", "", "start", "end"}).Draw(t, "location"),
		}
		text := endEach(rapid.SliceOfN(word, 0, 4).Draw(t, "lines"), "\n")
		if edit.Validate() != nil {
			return
		}
		once, err := edit.Edit(text)
		if err != nil {
			return
		}
		twice, err := edit.Edit(once)
		require.NoError(t, err)
		require.Equal(t, once, twice)
	})
}

func TestCommenting(t *testing.T) {
	checkEdits(t, Commenting.Comment, []editCase{
		{`"regex": "^swap on$"`, "swap on\nswap one\n", "#swap on\nswap one\n"},
		{`"regex": ".*swap"`, "a swap\n#b swap\n", "#a swap\n#b swap\n"},
		{`"regex": "(?i)^A", "char": "//"`, "a\n", "//a\n"},
	})
	checkEdits(t, Commenting.Uncomment, []editCase{
		{`"regex": "^a$"`, "#a\n# a\n#ab\n", "a\n a\n#ab\n"},
		{`"regex": "(?i)^A|b", "char": "*"`, "*a\n*b\n*c\n", "a\nb\n*c\n"},
	})
}

func TestBlock(t *testing.T) {
	const markers = `"marker_start": "<", "marker_end": ">", `
	checkEdits(t, Block.Edit, []editCase{
		{markers + `"content": "x\ny"`, "a\n< kept\nold\n# > kept\nb\n", "a\n< kept\nx\ny\n> kept\nb\n"},
		{markers + `"content": "x", "append_newline": false`, "<\n>\n", "<\nx>\n"},
		{markers + `"content": "x\n", "append_if_not_found": true`, "a", "a\n<\nx\n>\n"},
		{markers + `"content": "x", "insert_before_match": "^b$"`, "a\nb\n", "a\n<\nx\n>\nb\n"},
		{markers + `"content": "x", "insert_after_match": "b"`, "a\nb", "a\nb\n<\nx\n>\n"},
		{markers + `"content": "x"`, "a\n", "error: not found"},
		{markers + `"content": "x"`, "<\nrest\n", "error: unterminated"},
		{markers + `"content": "a > b"`, "<\n>\n", "error: holds one of the markers"},
	})
}

func TestSettings(t *testing.T) {
	edit := func(s Settings, text string) (string, error) {
		updated, _ := s.Edit(text)
		return updated, nil
	}
	checkEdits(t, edit, []editCase{
		{`"key": "A", "value": 2`, "A=1\nAB=1\nA=3\n", "A=2\nAB=1\n"},
		{`"key": "A", "value": 2, "count": -1`, "A=1\nA=3\n", "A=2\nA=2\n"},
		{`"key": "a", "value": "no", "separator": " ", "uncomment": "# ", "key_ignore_case": true`, "# A yes\n#A other\n", "A no\n#A other\n"},
		{`"key": "A", "value": "no", "value_ignore_case": true`, "A=NO\n", "A=NO\n"},
		{`"key_values": {"B": 1, "C": 2}, "append_if_not_found": true`, "A=1", "A=1\nB=1\nC=2\n"},
		{`"key_values": {"B": 1, "C": 2}, "prepend_if_not_found": true`, "A=1\n", "C=2\nB=1\nA=1\n"},
	})
}

func TestReplaceFindsTheEndOfACRLFLine(t *testing.T) {
	for _, test := range []struct{ pattern, repl, want string }{
		{`^a=1$`, `a=2`, "a=2\r\nb=1\r\n"},
		{`^c=1$`, `c=2`, "a=1\r\nb=1\r\n"},
		{`(?<!\r)\n`, `\r\n`, "a=1\r\nb=1\r\n"},
		{`\r$`, ``, "a=1\nb=1\n"},
	} {
		edited, err := Replacement{Pattern: test.pattern, Repl: test.repl, Flags: 8}.Edit("a=1\r\nb=1\r\n")
		require.NoError(t, err)
		assert.Equal(t, test.want, edited, test.pattern)
	}
}
