package filters_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/jinja/filters"
	"gosalt/internal/value"
)

// The results that Salt shares are in testdata/render; these tests hold what it cannot record.

type library struct{}

func (library) Filter(name string) expr.Filter { return filters.Filter(name) }
func (library) Test(name string) expr.Test     { return filters.Test(name) }
func (library) Global(string) value.Value      { return nil }
func (library) FilterNames() []string          { return filters.FilterNames() }
func (library) TestNames() []string            { return filters.TestNames() }
func (library) GlobalNames() []string          { return nil }

func evaluate(t *testing.T, expression string) (string, error) {
	t.Helper()
	template, err := jinja.Parse(&diag.Source{Name: "t", Text: "{{ " + expression + " }}"}, jinja.DefaultSyntax())
	require.NoError(t, err)
	result, err := template.Render(t.Context(), jinja.Env{Library: library{}})
	if err != nil {
		return "", err
	}
	return result.Text, nil
}

func TestGeneratorsAndGroupsPrint(t *testing.T) {
	for expression, want := range map[string]string{
		"[1, 2]|map('string')": "['1', '2']",
		"[1, 2]|reverse":       "[2, 1]",
		"['ab']|groupby(0)":    "[('a', ['ab'])]",
	} {
		got, err := evaluate(t, expression)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for expression, want := range map[string]string{
		"[1]|select|length":                     "put |list before this filter",
		"[{}]|selectattr('a')":                  "has no key 'a'",
		"[{}]|selectattr('a')|map('int')|first": "has no key 'a'",
		"[{}]|sum(attribute='a')":               "has no key 'a'",
		"[1]|batch(0)":                          "greater than 0",
		"'a'|indent(wdith=2)":                   "has no argument 'wdith'",
		"{'a b': 1}|xmlattr":                    "not a valid name",
		"'a'|center(10**10)":                    "the limit",
		"'a'|indent(10**10)":                    "the limit",
		"('\n' * 10**5)|indent(10**5)":          "the limit",
		"[1]|batch(10**10, 0)":                  "the limit",
		"[1]|slice(10**10)":                     "the limit",
		"1|round(10**10, 'ceil')":               "the limit",
		"('a' * 10**7)|list":                    "the limit",
		"range(10**4)|join('a' * 10**5)":        "the limit",
	} {
		_, err := evaluate(t, expression)
		assert.ErrorContains(t, err, want, expression)
	}
}

func TestEachFilterAndTestAnswersAnyInput(t *testing.T) {
	operands := []string{"none", "-1", "2", "'nan'|float", "'a b'", "''", "[]", "[[1], 'a']", "{'a': 1}", "[1]|select"}
	var calls []string
	for _, name := range filters.FilterNames() {
		calls = append(calls, "|"+name+"(")
	}
	for _, name := range filters.TestNames() {
		calls = append(calls, "|select('"+name+"', ")
	}
	for _, call := range calls {
		for _, input := range operands {
			for _, args := range append(operands, "", "1, 1", "none, none") {
				expression := "(" + input + ")" + call + args + ")"
				require.NotPanics(t, func() { _, _ = evaluate(t, expression) }, expression)
			}
		}
	}
}

func TestWordwrapKeepsTheTextWithinTheWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, width := rapid.StringMatching(`[ab1 .-]{0,40}`).Draw(t, "text"), rapid.IntRange(1, 12).Draw(t, "width")
		wrapped := value.Str(strings.Join(filters.Wrap(text, width), "\n"))
		for line := range strings.SplitSeq(value.Text(wrapped), "\n") {
			require.LessOrEqual(t, len(line), width)
		}
		require.Equal(t, strings.ReplaceAll(text, " ", ""), strings.Join(strings.Fields(value.Text(wrapped)), ""))
	})
}
