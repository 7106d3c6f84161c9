// Package pyjson reads and writes JSON as Python's json module does.
package pyjson

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// MaxOutput is the most that one call appends. Containers that repeat each other grow exponentially.
const MaxOutput = 1 << 30

// Options are the arguments of json.dumps. The zero value writes one line and keeps non-ASCII text.
type Options struct {
	// Indent is the number of spaces for each level. Above 0 it puts each item on its own line.
	Indent int
	// Multiline puts each item on its own line even without Indent, as indent=0 does.
	Multiline bool
	// IndentText, if set, is used in place of Indent spaces.
	IndentText string
	// Level is the depth at which the value stands, for a caller that writes the outer levels itself.
	Level    int
	SortKeys bool
	// ASCII is ensure_ascii.
	ASCII bool
	// ItemSeparator and KeySeparator replace Python's defaults if they are set.
	ItemSeparator, KeySeparator string
	// Default converts a value that JSON has no type for. Without it such a value is an error.
	Default func(value.Value) (value.Value, error)
	// Limit lowers MaxOutput if it is set.
	Limit int
}

// Append appends v to dst as json.dumps writes it, without a final newline.
func Append(dst []byte, v value.Value, options Options) ([]byte, error) {
	e := encoder{Options: options, out: dst, start: len(dst)}
	if e.Limit == 0 {
		e.Limit = MaxOutput
	}
	if e.Indent > e.Limit {
		return dst, e.tooLarge()
	}
	if e.IndentText == "" && e.Indent > 0 {
		e.IndentText = strings.Repeat(" ", e.Indent)
	}
	e.Multiline = e.Multiline || e.IndentText != ""
	if e.KeySeparator == "" {
		e.KeySeparator = ": "
	}
	if e.ItemSeparator == "" {
		e.ItemSeparator = ", "
		if e.Multiline {
			e.ItemSeparator = ","
		}
	}
	if err := e.value(v, e.Level); err != nil {
		return dst, err
	}
	return e.out, nil
}

type encoder struct {
	Options
	out   []byte
	start int
	// margin is a newline and the indentation of the deepest level so far.
	margin []byte
	// sorted is a stack with the entries of each open dict in key order.
	sorted []*value.Entry
}

func (e *encoder) tooLarge() error {
	return fmt.Errorf("the JSON is larger than the limit of %d MiB", e.Limit>>20)
}

func (e *encoder) value(v value.Value, level int) error {
	switch v := v.(type) {
	case value.Str:
		e.out = AppendString(e.out, string(v), e.ASCII)
	case builtin.Markup:
		e.out = AppendString(e.out, string(v), e.ASCII)
	case *value.Dict:
		return e.dict(v.Entries(), level)
	case *value.List:
		return e.list(v.Items, level)
	case *value.Tuple:
		return e.list(v.Items, level)
	default:
		if !e.literal(v) {
			return e.foreign(v, level)
		}
	}
	return nil
}

// literal writes a value that needs no quotes, and reports whether v is one.
func (e *encoder) literal(v value.Value) bool {
	switch v := v.(type) {
	case nil, value.NoneType:
		e.out = append(e.out, "null"...)
	case value.Bool:
		e.out = strconv.AppendBool(e.out, bool(v))
	case value.Int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case value.BigInt:
		e.out = v.Append(e.out, 10)
	case value.Float:
		e.out = append(e.out, formatFloat(float64(v))...)
	default:
		return false
	}
	return true
}

func formatFloat(number float64) string {
	switch {
	case math.IsNaN(number):
		return "NaN"
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	}
	return value.FormatFloat(number)
}

func (e *encoder) foreign(v value.Value, level int) error {
	if e.Default == nil {
		return fmt.Errorf("a value of type %s cannot be written as JSON", v.Type())
	}
	converted, err := e.Default(v)
	if err != nil {
		return err
	}
	return e.value(converted, level)
}

// startItem writes what precedes item i of a container at level.
func (e *encoder) startItem(i, level int) error {
	switch {
	case level >= value.MaxDepth:
		return value.ErrTooDeep
	case len(e.out)-e.start > e.Limit:
		return e.tooLarge()
	case i > 0:
		e.out = append(e.out, e.ItemSeparator...)
	}
	e.newline(level + 1)
	return nil
}

func (e *encoder) newline(level int) {
	if !e.Multiline {
		return
	}
	width := 1 + level*len(e.IndentText)
	if width > len(e.margin) {
		e.margin = append([]byte{'\n'}, strings.Repeat(e.IndentText, level)...)
	}
	e.out = append(e.out, e.margin[:width]...)
}

func (e *encoder) end(bracket byte, count, level int) {
	if count > 0 {
		e.newline(level)
	}
	e.out = append(e.out, bracket)
}

func (e *encoder) list(items []value.Value, level int) error {
	e.out = append(e.out, '[')
	for i, item := range items {
		if err := e.startItem(i, level); err != nil {
			return err
		}
		if err := e.value(item, level+1); err != nil {
			return err
		}
	}
	e.end(']', len(items), level)
	return nil
}

func (e *encoder) dict(entries []value.Entry, level int) error {
	base := len(e.sorted)
	if e.SortKeys {
		for i := range entries {
			e.sorted = append(e.sorted, &entries[i])
		}
		if err := SortEntries(e.sorted[base:]); err != nil {
			return fmt.Errorf("cannot sort the keys: %w", err)
		}
	}
	e.out = append(e.out, '{')
	for i := range entries {
		entry := &entries[i]
		if e.SortKeys {
			entry = e.sorted[base+i]
		}
		if err := e.startItem(i, level); err != nil {
			return err
		}
		if err := e.key(entry.Key); err != nil {
			return err
		}
		if err := e.value(entry.Value, level+1); err != nil {
			return err
		}
	}
	e.sorted = e.sorted[:base]
	e.end('}', len(entries), level)
	return nil
}

// SortEntries sorts by key, and fails where Python cannot order two keys.
func SortEntries(entries []*value.Entry) error {
	var failure error
	slices.SortFunc(entries, func(a, b *value.Entry) int {
		if x, ok := a.Key.(value.Str); ok {
			if y, ok := b.Key.(value.Str); ok {
				return strings.Compare(string(x), string(y))
			}
		}
		order, err := value.Compare(a.Key, b.Key)
		if err != nil {
			failure = err
		}
		return order
	})
	return failure
}

func (e *encoder) key(key value.Value) error {
	if text, ok := key.(value.Str); ok {
		e.out = AppendString(e.out, string(text), e.ASCII)
	} else {
		e.out = append(e.out, '"')
		if !e.literal(key) {
			return fmt.Errorf("a key of type %s cannot be written as JSON", key.Type())
		}
		e.out = append(e.out, '"')
	}
	e.out = append(e.out, e.KeySeparator...)
	return nil
}

// AppendString appends text as a JSON string. With ascii, other characters are escaped.
func AppendString(dst []byte, text string, ascii bool) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(text); {
		if char := text[i]; char >= ' ' && char != '"' && char != '\\' && (char < 0x7f || !ascii) {
			i++
			continue
		}
		dst = append(dst, text[copied:i]...)
		decoded, size := utf8.DecodeRuneInString(text[i:])
		dst = appendEscape(dst, decoded)
		i += size
		copied = i
	}
	return append(append(dst, text[copied:]...), '"')
}

// The characters with a short escape, and the letter of each.
const (
	escapedChars  = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
)

func appendEscape(dst []byte, char rune) []byte {
	if i := strings.IndexRune(escapedChars, char); i >= 0 {
		return append(dst, '\\', escapeLetters[i])
	}
	if char > 0xffff {
		high, low := utf16.EncodeRune(char)
		return appendEscape(appendEscape(dst, high), low)
	}
	const hex = "0123456789abcdef"
	return append(dst, '\\', 'u', hex[char>>12], hex[char>>8&15], hex[char>>4&15], hex[char&15])
}
