package expr

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/value/builtin"
)

type tokenKind byte

const (
	endToken tokenKind = iota
	nameToken
	stringToken
	intToken
	floatToken
	operatorToken
)

type token struct {
	kind tokenKind
	// text is the token as written, and offset is where.
	text         string
	offset, line int
}

// Scan reads the tag whose content starts at offset, on line, and makes it the one that is parsed.
// The tag ends outside all brackets, where closes accepts the rest of the text. Scan returns that offset.
func (p *Parser) Scan(offset, line int, closes func(rest string) bool) int {
	p.tokens, p.next, p.Assigned = p.tokens[:0], 0, p.Assigned[:0]
	var brackets []byte
	firstLine := line
	for p.err == nil && (len(brackets) > 0 || !closes(p.text[offset:])) {
		rest := p.text[offset:]
		if rest == "" {
			p.unreadable = diag.Errorf(p.source.At(firstLine), "the tag is never closed")
			break
		}
		char, size := utf8.DecodeRuneInString(rest)
		if !builtin.IsSpace(char) {
			var kind tokenKind
			var err error
			kind, size = measureToken(rest, offset > 0 && p.text[offset-1] == '.')
			if brackets, err = balance(brackets, char, size); err != nil {
				p.unreadable = diag.At(p.source.At(line), err)
				break
			}
			p.tokens = append(p.tokens, token{kind: kind, text: rest[:size], offset: offset, line: line})
			p.Count(line)
		}
		line += strings.Count(rest[:size], "\n")
		offset += size
	}
	p.tokens = append(p.tokens, token{offset: offset, line: line})
	p.Count(line)
	return offset
}

// Count counts a piece of the template against MaxTokens.
func (p *Parser) Count(line int) {
	p.tokenCount++
	if p.tokenCount > MaxTokens {
		p.FailAt(line, "the template has more than the limit of %d tags, names and operators", MaxTokens)
	}
}

// balance checks a token of a size, which starts with char, and returns the closing brackets that are then due.
func balance(brackets []byte, char rune, size int) ([]byte, error) {
	last := len(brackets) - 1
	switch closes := char == ')' || char == ']' || char == '}'; {
	case size == 0 && (char == '"' || char == '\''):
		return nil, errors.New("the string is never closed")
	case size == 0 || closes && last < 0:
		return nil, fmt.Errorf("unexpected character %q", char)
	case closes && rune(brackets[last]) != char:
		return nil, fmt.Errorf("expected %q, but found %q", brackets[last], char)
	case closes:
		return brackets[:last], nil
	case char == '(' || char == '[' || char == '{':
		return append(brackets, ")]}"[strings.IndexRune("([{", char)]), nil
	}
	return brackets, nil
}

// measureToken returns the kind and length of the token that text starts with, or a length of 0.
func measureToken(text string, afterDot bool) (tokenKind, int) {
	switch first := text[0]; {
	case first >= '0' && first <= '9':
		return measureNumber(text, afterDot)
	case first == '"' || first == '\'':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case first:
				return stringToken, i + 1
			}
		}
		return stringToken, 0
	case strings.IndexByte("+-/*%~[](){}=!<>.:|,;", first) >= 0:
		switch text[:min(2, len(text))] {
		case "//", "**", "==", "!=", ">=", "<=":
			return operatorToken, 2
		}
		return operatorToken, 1
	}
	return nameToken, len(text) - len(strings.TrimLeftFunc(text, isNamePart))
}

func isNamePart(char rune) bool {
	return char == '_' || unicode.IsLetter(char) || unicode.IsDigit(char) || char >= utf8.RuneSelf && unicode.IsMark(char)
}

const decimalDigits = "0123456789"

// measureNumber reads no fraction after a dot, so that rows.0.1 is two steps.
func measureNumber(text string, afterDot bool) (tokenKind, int) {
	if digits := prefixedDigits(text); digits != "" {
		if end := skipDigits(text, 2, digits); end > 2 {
			return intToken, end
		}
	}
	whole := skipDigits(text, 0, decimalDigits)
	if afterDot {
		return intToken, whole
	}
	end := skipMarked(text, whole, ".")
	end = skipMarked(text, end, "e", "E", "e+", "E+", "e-", "E-")
	if end == whole {
		return intToken, whole
	}
	return floatToken, end
}

// prefixedDigits returns the digits that may follow a leading 0b, 0o or 0x.
func prefixedDigits(text string) string {
	switch text[:min(2, len(text))] {
	case "0b", "0B":
		return "01"
	case "0o", "0O":
		return "01234567"
	case "0x", "0X":
		return "0123456789abcdefABCDEF"
	}
	return ""
}

// skipMarked skips one of the marks and the number after it, if both are at offset.
func skipMarked(text string, offset int, marks ...string) int {
	for _, mark := range marks {
		if rest, ok := strings.CutPrefix(text[offset:], mark); ok && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			return skipDigits(text, offset+len(mark), decimalDigits)
		}
	}
	return offset
}

// skipDigits skips digits, each of which may have an underscore before it.
func skipDigits(text string, offset int, digits string) int {
	for {
		rest := strings.TrimPrefix(text[offset:], "_")
		if rest == "" || strings.IndexByte(digits, rest[0]) < 0 {
			return offset
		}
		offset = len(text) - len(rest) + 1
	}
}
