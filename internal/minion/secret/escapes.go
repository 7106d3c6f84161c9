package secret

import (
	"encoding/base64"
	"html"
	"net/url"
	"regexp"
	"strings"

	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// escapedForms returns what the filters of a template make of text.
func escapedForms(text string) []string {
	if strings.Trim(text, alphanumerics) == "" {
		return nil
	}
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	query, markup := url.QueryEscape(text), html.EscapeString(text)
	forms := []string{
		unquoted(value.Repr(value.Str(text))),
		unquoted(pyyaml.Quote(text, pyyaml.DoubleQuoted)),
		strings.ReplaceAll(text, "'", "''"),
		strings.ReplaceAll(text, "'", `'"'"'`),
		regexp.QuoteMeta(text),
		query,
		replaced(query, "+", "%20"),
		replaced(query, "+", "%20", "%2F", "/"),
		markup,
		replaced(markup, "&#34;", "&quot;", "&#39;", "'"),
		replaced(markup, "&#34;", `"`, "&#39;", "'"),
	}
	for _, onlyASCII := range []bool{true, false} {
		json := unquoted(string(pyjson.AppendString(nil, text, onlyASCII)))
		forms = append(forms, json, replaced(json, "<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`))
	}
	return forms
}

// replaced is cheaper than a strings.Replacer that is used once.
func replaced(text string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

// base64Cores returns the digits that text alone decides in the base64 of a longer text, at each of the three alignments.
func base64Cores(text string) (cores [3]string) {
	padded := []byte("\x00\x00" + text)
	for lead := range cores {
		digits := base64.RawStdEncoding.EncodeToString(padded[2-lead:])
		first, end := (lead*8+5)/6, (lead+len(text))*8/6
		cores[lead] = digits[min(first, end):end]
	}
	return cores
}
