package pattern

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	decimalDigits = "0123456789"
	octalDigits   = "01234567"
	hexDigits     = "0123456789abcdefABCDEF"
)

// reader takes apart a pattern or a replacement, which spell their escapes alike.
type reader struct {
	rest string
}

func (r *reader) next() rune {
	char, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
	return char
}

func (r *reader) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

// span takes up to most characters that are among chars.
func (r *reader) span(chars string, most int) string {
	head := r.rest[:min(most, len(r.rest))]
	taken := head[:len(head)-len(strings.TrimLeft(head, chars))]
	r.rest = r.rest[len(taken):]
	return taken
}

func (r *reader) until(end string) (string, error) {
	taken, rest, found := strings.Cut(r.rest, end)
	if !found {
		return "", fmt.Errorf("missing %s", end)
	}
	r.rest = rest
	return taken, nil
}

// octal takes the digits after a backslash if they spell a character and not a group's number.
func (r *reader) octal(inClass bool) (rune, bool) {
	ahead := *r
	digits := ahead.span(octalDigits, 3)
	if digits == "" || !inClass && digits[0] != '0' && len(digits) < 3 {
		return 0, false
	}
	*r = ahead
	code, _ := strconv.ParseInt(digits, 8, 32)
	return rune(code), true
}

// controlChar returns what an escape such as \n stands for, or 0.
func controlChar(letter rune) rune {
	if i := strings.IndexRune("abfnrtv", letter); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i])
	}
	return 0
}

func isASCIILetter(char rune) bool { return char|0x20 >= 'a' && char|0x20 <= 'z' }
