package builtin

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"gosalt/internal/value"
)

// noPrecision marks a layout that gives none.
const noPrecision = -1

// layout says how one value is written, in the terms of str.format. The % operator uses it too.
type layout struct {
	fill             string
	align            byte // one of < > ^ =
	sign             byte // one of + - and space
	grouping         byte // a comma or an underscore
	kind             byte
	width, precision int
	alternate        bool
	// positiveZero drops the sign of a number that rounds to zero.
	positiveZero bool
}

// check refuses a width or precision before anything of that size is built.
func (l layout) check() error { return CheckText(max(len(l.fill), 1), max(l.width, l.precision)) }

// pad aligns a body, and the sign and base that stand before it.
func (l layout) pad(prefix, body string) string {
	room := max(l.width-len(prefix)-utf8.RuneCountInString(body), 0)
	switch l.align {
	case '<':
		return prefix + body + strings.Repeat(l.fill, room)
	case '^':
		return strings.Repeat(l.fill, room/2) + prefix + body + strings.Repeat(l.fill, room-room/2)
	case '=':
		return prefix + strings.Repeat(l.fill, room) + body
	}
	return strings.Repeat(l.fill, room) + prefix + body
}

func (l layout) text(text string) string {
	if l.precision != noPrecision {
		text = Prefix(text, l.precision)
	}
	return l.pad("", text)
}

func (l layout) base() int {
	switch l.kind {
	case 'b':
		return 2
	case 'o':
		return 8
	case 'x', 'X':
		return 16
	}
	return 10
}

func basePrefix(base int) string {
	switch base {
	case 2:
		return "0b"
	case 8:
		return "0o"
	case 16:
		return "0x"
	}
	return ""
}

func (l layout) integer(whole *big.Int) string {
	digits := strings.TrimPrefix(whole.Text(l.base()), "-")
	digits = strings.Repeat("0", max(l.precision-len(digits), 0)) + digits
	prefix := ""
	if l.alternate {
		prefix = basePrefix(l.base())
	}
	return l.number(whole.Sign() < 0, prefix, digits, "")
}

func (l layout) float(number float64) string {
	unit := ""
	if l.kind == '%' {
		number, unit = number*100, "%"
	}
	if math.IsInf(number, 0) || math.IsNaN(number) {
		l.grouping = 0
		return l.number(number < 0, "", "", value.FormatFloat(math.Abs(number))+unit)
	}
	mantissa, exponent, scientific := strings.Cut(l.floatDigits(math.Abs(number)), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	negative := math.Signbit(number) && (!l.positiveZero || strings.Trim(mantissa, "0.") != "")
	if fraction != "" || l.alternate {
		fraction = "." + fraction
	}
	if scientific {
		fraction += "e" + exponent
	}
	return l.number(negative, "", whole, fraction+unit)
}

func (l layout) floatDigits(size float64) string {
	precision := l.precision
	if precision == noPrecision {
		if l.kind == 0 {
			return value.FormatFloat(size)
		}
		precision = 6
	}
	switch l.kind {
	case 'e', 'E':
		return strconv.FormatFloat(size, 'e', precision, 64)
	case 'f', 'F', '%':
		return strconv.FormatFloat(size, 'f', precision, 64)
	}
	return l.significantDigits(size, max(precision, 1))
}

// significantDigits is the kind g. Without a kind, a digit must fit after the point as well.
func (l layout) significantDigits(size float64, count int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'e', count-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	fixed := power >= -4 && (power < count-1 || power < count && l.kind != 0)
	if fixed {
		mantissa = strconv.FormatFloat(size, 'f', count-1-power, 64)
	}
	if !l.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimRight(mantissa, "0")
	}
	switch {
	case !fixed:
		return mantissa + "e" + exponent
	case l.kind == 0 && strings.HasSuffix(mantissa, "."):
		return mantissa + "0"
	}
	return mantissa
}

func (l layout) number(negative bool, prefix, digits, rest string) string {
	if negative {
		prefix = "-" + prefix
	} else if l.sign == '+' || l.sign == ' ' {
		prefix = string(l.sign) + prefix
	}
	if l.grouping != 0 {
		digits = l.group(digits, l.width-len(prefix)-len(rest))
	}
	if l.kind >= 'A' && l.kind <= 'Z' {
		return l.pad(strings.ToUpper(prefix), strings.ToUpper(digits+rest))
	}
	return l.pad(prefix, digits+rest)
}

// group separates thousands. Zeros that pad to the width are grouped too.
func (l layout) group(digits string, width int) string {
	size := 4
	if l.base() == 10 {
		size = 3
	}
	if l.fill == "0" && l.align == '=' {
		digits = strings.Repeat("0", max(width-(width-1)/(size+1)-len(digits), 0)) + digits
	}
	var out strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%size == 0 {
			out.WriteByte(l.grouping)
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}

// scanner reads a format from the front.
type scanner struct{ rest string }

// take consumes the next byte if it is one of choices, and otherwise returns 0.
func (s *scanner) take(choices string) byte {
	if s.rest == "" || strings.IndexByte(choices, s.rest[0]) < 0 {
		return 0
	}
	taken := s.rest[0]
	s.rest = s.rest[1:]
	return taken
}

// count consumes a number, if there is one. It stops growing once it is past every limit.
func (s *scanner) count() (number int, found bool) {
	for digit := s.take("0123456789"); digit != 0; digit = s.take("0123456789") {
		number, found = min(number*10+int(digit-'0'), MaxText+1), true
	}
	return number, found
}

// until consumes all that precedes the first of stops.
func (s *scanner) until(stops string) string {
	end := strings.IndexAny(s.rest, stops)
	if end < 0 {
		end = len(s.rest)
	}
	taken := s.rest[:end]
	s.rest = s.rest[end:]
	return taken
}

// enclosed consumes up to the bracket that closes one already taken, and returns what is between them.
func (s *scanner) enclosed(opening, closing byte) (string, bool) {
	depth := 1
	for i := range len(s.rest) {
		switch s.rest[i] {
		case opening:
			depth++
		case closing:
			depth--
		}
		if depth == 0 {
			inside := s.rest[:i]
			s.rest = s.rest[i+1:]
			return inside, true
		}
	}
	return "", false
}

// convert applies the conversion s, r or a.
func convert(v value.Value, conversion byte) string {
	switch conversion {
	case 'r':
		return value.TypedRepr(v)
	case 'a':
		return escapeNonASCII(value.TypedRepr(v))
	}
	return value.TypedText(v)
}
