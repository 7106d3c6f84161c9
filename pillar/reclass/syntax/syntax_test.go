package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func standardMarks() *Marks {
	return &Marks{Open: "${", Close: "}", QueryOpen: "$[", QueryClose: "]", Escape: `\`, Delimiter: ":"}
}

// sketch shows each reference in «».
func sketch(text Text) string {
	var out strings.Builder
	for _, part := range text {
		out.WriteString(part.Literal)
		if part.Name != nil {
			out.WriteString("«" + sketch(part.Name) + "»")
		}
	}
	return out.String()
}

func TestParseText(t *testing.T) {
	for source, want := range map[string]string{
		`a${b}c`:                     `a«b»c`,
		`${a:${b}}`:                  `«a:«b»»`,
		`\${a} \\${b}`:               `${a} \«b»`,
		`${a\}b}`:                    `«a}b»`,
		"a\t${b}":                    `a       «b»`,
		`$<_param:x>`:                `«_param:x»`,
		`$<_param:a_$<_param:b>>`:    `«_param:a_«_param:b»»`,
		`${m:$<_param:b>} > x`:       `«m:«_param:b»» > x`,
		`$<_param:a_${b}>`:           `«_param:a_«b»»`,
		`\$<_param:x>`:               `$<_param:x>`,
		`$<other:x> $<_params> ${a}`: `$<other:x> $<_params> «a»`,
		`a > $<_param:x`:             `a > $<_param:x`,
	} {
		text, _, err := standardMarks().Parse(source)
		require.NoError(t, err, source)
		assert.Equal(t, want, sketch(text), source)
	}
}

func TestParseQuery(t *testing.T) {
	_, query, err := standardMarks().Parse(`$[ +AllEnvs exports:a:b if exports:c == self:d or 1.5 != exports:e and exports:f == 10.0.0.1 ]`)
	require.NoError(t, err)
	assert.Equal(t, &Query{AllEnvs: true, Export: []string{"a", "b"}, Tests: []Test{
		{Export: []string{"c"}, Self: []string{"d"}},
		{Or: true, Unequal: true, Export: []string{"e"}, Literal: value.Float(1.5)},
		{Export: []string{"f"}, Literal: value.Str("10.0.0.1")},
	}}, query)
}

func TestParseFaults(t *testing.T) {
	for source, want := range map[string]string{
		`${a`:                        "lacks its closing }",
		`${}`:                        "is empty",
		`x $[ exports:a ]`:           "must be the whole value",
		`$[1+2]`:                     "expected exports:KEY",
		`$[ if exports:a ]`:          "expected == or !=",
		`$[ if 1 == 1 ]`:             "compares one export",
		`$[ if exports:a == 1 xor ]`: `expected "and" or "or"`,
		strings.Repeat("${", 1000):   "limit of 100 levels",
	} {
		_, _, err := standardMarks().Parse(source)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{`a${b:${c}}`, `\\${a}\${b}`, `$<_param:${a\}}>`, "${ a}\t${b}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		marks := standardMarks()
		if text, query, err := marks.Parse(source); err == nil {
			assert.NotEqual(t, text == nil, query == nil)
		}
		assert.Equal(t, source, strings.Join(marks.Split(source), ":"))
		if !strings.ContainsAny(source, "\\\t<") && marks.Holds(source) {
			text, _, err := marks.Parse(strings.NewReplacer("${", `\${`, "$[", `\$[`).Replace(source))
			require.NoError(t, err)
			assert.Equal(t, Text{{Literal: source}}, text)
		}
	})
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{`exports:a`, `+AllEnvs if exports:a == 1 or self:b != exports:c`, `exports:a if exports:b == -.5`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		query, err := standardMarks().parseQuery(body)
		if err != nil {
			return
		}
		assert.NotZero(t, len(query.Export)+len(query.Tests))
		for _, test := range query.Tests {
			assert.NotEmpty(t, test.Export)
			assert.NotEqual(t, len(test.Self) == 0, test.Literal == nil)
		}
	})
}
