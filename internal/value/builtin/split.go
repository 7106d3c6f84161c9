package builtin

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/value"
)

var errEmptySeparator = errors.New("the separator is empty")

func strSplit(text string, args value.Args, from side) (value.Value, error) {
	p := Bind(args, 0, "sep", "maxsplit")
	separator, splits := p.Str(0, ""), p.Int(1, -1)
	if p.Given(0) && separator == "" {
		p.Fail(errEmptySeparator)
	}
	var parts []value.Value
	for more := p.Err == nil; more; splits-- {
		if separator == "" {
			text = trimSpace(text, from)
			if text == "" {
				break
			}
		}
		part := text
		more = splits != 0
		if more {
			part, text, more = cut(text, separator, from)
		}
		parts = append(parts, value.Str(part))
		if err := CheckItems(len(parts), 1); err != nil {
			return nil, err
		}
	}
	if from == right {
		slices.Reverse(parts)
	}
	return p.Return(value.NewList(parts...))
}

func trimSpace(text string, at side) string {
	if at == left {
		return strings.TrimLeftFunc(text, IsSpace)
	}
	return strings.TrimRightFunc(text, IsSpace)
}

// cut takes the part on one side of the nearest separator, where "" stands for any space.
func cut(text, separator string, from side) (part, rest string, found bool) {
	offset, size := search(text, separator, from), len(separator)
	if separator == "" {
		if from == left {
			offset = strings.IndexFunc(text, IsSpace)
		} else {
			offset = strings.LastIndexFunc(text, IsSpace)
		}
		_, size = utf8.DecodeRuneInString(text[max(offset, 0):])
	}
	switch {
	case offset < 0:
		return text, "", false
	case from == left:
		return text[:offset], text[offset+size:], true
	}
	return text[offset+size:], text[:offset], true
}

func strPartition(text string, args value.Args, from side) (value.Value, error) {
	p := Bind(args, 1, "sep")
	separator := p.NeedStr(0)
	if separator == "" {
		p.Fail(errEmptySeparator)
	}
	part, rest, found := cut(text, separator, from)
	if !found {
		separator = ""
	}
	if from == right {
		part, rest = rest, part
	}
	return p.Return(value.NewTuple(value.Str(part), value.Str(separator), value.Str(rest)))
}

func strSplitLines(text string, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "keepends")
	lines, err := SplitLines(text, p.Bool(0, false))
	p.Fail(err)
	return p.Return(value.Strings(lines))
}

// SplitLines is Python's str.splitlines(), within MaxItems.
func SplitLines(text string, keepEnds bool) ([]string, error) {
	var lines []string
	for text != "" {
		end := strings.IndexFunc(text, endsLine)
		if end < 0 {
			return append(lines, text), nil
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, text = append(lines, text[:end]), text[next:]
		if err := CheckItems(len(lines), 1); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

func endsLine(char rune) bool {
	return char >= '\n' && char <= '\r' || char >= 0x1c && char <= 0x1e || char == 0x85 || char == 0x2028 || char == 0x2029
}
