package pyyaml

import (
	"fmt"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// mark is a place in the parsed text. Both numbers count from 1.
type mark struct{ line, column int }

// readMark reads a place from the decoder's private state. The message of yaml.v3 names only the
// enclosing construct, often one line off; the tests of this file pin the field names.
func readMark(decoder *yaml.Decoder, path ...string) mark {
	field := reflect.ValueOf(decoder).Elem().FieldByName("parser").Elem()
	for _, name := range path {
		field = field.FieldByName(name)
	}
	return mark{line: int(field.FieldByName("line").Int()) + 1, column: int(field.FieldByName("column").Int()) + 1}
}

// syntaxError restates an error of yaml.v3 at the line of the fault, with its likely cause.
func syntaxError(src *diag.Source, decoder *yaml.Decoder, err error) *diag.Error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	at, start := readMark(decoder, "parser", "problem_mark"), readMark(decoder, "parser", "context_mark")
	// A fault at the end of the text is reported on the line after the last.
	at.line = min(at.line, strings.Count(strings.TrimRight(src.Text, "\r\n"), "\n")+1)
	fault := func(line int, cause string) *diag.Error {
		return diag.Errorf(src.At(line), "invalid YAML: %s", cause)
	}
	if char, line := firstUnprintable(src.Text); line > 0 {
		return fault(line, fmt.Sprintf("the control character %U is not allowed", char))
	}
	if name, ok := strings.CutPrefix(problem, "unknown anchor '"); ok {
		name = strings.TrimSuffix(name, "' referenced")
		return fault(readMark(decoder, "event", "start_mark").line, "the alias *"+name+" has no anchor before it").
			Note("quote a value that starts with *")
	}
	switch char := charAt(src, at); {
	case strings.HasPrefix(problem, "exceeded max depth"):
		return diag.Errorf(src.At(at.line), "%w", value.ErrTooDeep)
	case char == '\t', strings.Contains(problem, "tab character"):
		return fault(at.line, "a tab is used for indentation; YAML takes only spaces")
	case problem == "found character that cannot start any token":
		return fault(at.line, fmt.Sprintf("a value cannot start with %q; quote it", char))
	case problem == "could not find expected ':'":
		return fault(start.line, "this is neither a 'key: value' nor a list item")
	case problem == "found unexpected end of stream":
		return fault(start.line, "the quote that opens here is never closed")
	case problem == "did not find expected key":
		return fault(at.line, "expected a key; check the indentation and the quotes").Note(startNote(src, "mapping", at, start))
	case problem == "did not find expected '-' indicator":
		return fault(at.line, "expected a list item; check the indentation and the quotes").Note(startNote(src, "list", at, start))
	case strings.HasPrefix(problem, "did not find expected ',' or"):
		return fault(at.line, strings.TrimPrefix(problem, "did not find ")).Note(startNote(src, "bracket", at, start))
	}
	return fault(at.line, problem).Note(hint(problem))
}

func startNote(src *diag.Source, construct string, at, start mark) string {
	if src.At(start.line) == src.At(at.line) {
		return ""
	}
	return fmt.Sprintf("the %s starts at %s", construct, src.At(start.line))
}

func hint(problem string) string {
	switch problem {
	case "mapping values are not allowed in this context":
		return "quote a value that holds ': ', or check the indentation"
	case "block sequence entries are not allowed in this context":
		return "start a list on a line of its own, and quote a value that starts with '- '"
	case "did not find expected alphabetic or numeric character":
		return "quote a value that starts with * or &"
	case "found unknown escape character":
		return "double the backslash, or use single quotes"
	}
	return ""
}

func charAt(src *diag.Source, at mark) rune {
	if chars := []rune(src.Line(at.line)); at.column <= len(chars) {
		return chars[at.column-1]
	}
	return 0
}

// firstUnprintable returns the first character that YAML forbids and its line, which is 0 if there is none.
func firstUnprintable(text string) (rune, int) {
	for i, char := range text {
		if char < ' ' && char != '\t' && char != '\n' && char != '\r' || char >= 0x7f && char < 0xa0 && char != 0x85 || char == 0xfffe || char == 0xffff {
			return char, strings.Count(text[:i], "\n") + 1
		}
	}
	return 0, 0
}
