package value

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// ErrTooDeep is the error for data nested deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("the data is nested deeper than the limit of %d levels", MaxDepth)

// maxRepr is where the text of a container is cut off. Templates refuse any text as long as that.
const maxRepr = 32 << 20

// Text is Python's str(). An absent value is "".
func Text(v Value) string {
	switch v := v.(type) {
	case nil:
		return ""
	case Str:
		return string(v)
	case Int:
		return strconv.FormatInt(int64(v), 10)
	case Time:
		return v.ISO(" ")
	case HasText:
		return v.Text()
	}
	return Repr(v)
}

// Texts returns the Text of each item.
func Texts(items []Value) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = Text(item)
	}
	return texts
}

// ISO is Python's isoformat().
func (t Time) ISO(separator string) string {
	date := t.Format("2006-01-02")
	if t.DateOnly {
		return date
	}
	layout := "15:04:05"
	if t.Nanosecond() >= 1000 {
		layout += ".000000"
	}
	if t.Zoned {
		layout += "-07:00"
	}
	return date + separator + t.Format(layout)
}

// FormatFloat is Python's repr() of a float.
func FormatFloat(number float64) string {
	switch size := math.Abs(number); {
	case math.IsNaN(number):
		return "nan"
	case math.IsInf(number, 1):
		return "inf"
	case math.IsInf(number, -1):
		return "-inf"
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.FormatFloat(number, 'e', -1, 64)
	case number == math.Trunc(number):
		return strconv.FormatFloat(number, 'f', 1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// Repr is Python's repr().
func Repr(v Value) string {
	var out printer
	out.print(v)
	return out.String()
}

// TypedRepr is Repr, except that an ordered dict shows as OrderedDict([...]). Salt hides that only
// where a template prints a value directly.
func TypedRepr(v Value) string {
	out := printer{typed: true}
	out.print(v)
	return out.String()
}

// TypedText is to Text what TypedRepr is to Repr: the result of ~, |string and %s.
func TypedText(v Value) string {
	switch v.(type) {
	case *List, *Tuple, *Dict:
		return TypedRepr(v)
	}
	return Text(v)
}

// PrintedText is Text as a template prints it. A value of a mapping that has several lines stands in double
// quotes, in which YAML too reads \n as a line break.
func PrintedText(v Value) string {
	if _, isMapping := v.(*Dict); !isMapping {
		return Text(v)
	}
	out := printer{forYAML: true}
	out.print(v)
	return out.String()
}

type printer struct {
	strings.Builder
	typed, forYAML bool
	// open holds the containers being printed, so that one inside itself shows as "...".
	open []Value
	// memo holds the start and end of a container's text.
	memo[Value, [2]int]
}

func (p *printer) print(v Value) {
	switch v := v.(type) {
	case nil, NoneType:
		p.WriteString("None")
	case Bool:
		if v {
			p.WriteString("True")
		} else {
			p.WriteString("False")
		}
	case Int:
		p.WriteString(Text(v))
	case BigInt:
		p.WriteString(v.String())
	case Float:
		p.WriteString(FormatFloat(float64(v)))
	case Str:
		p.quote(string(v), unicode.IsPrint)
	case Bytes:
		p.printBytes(v)
	case Time:
		p.printTime(v)
	case *List:
		p.enclose(v, "[", "]", len(v.Items), func(i int) { p.print(v.Items[i]) })
	case *Tuple:
		closing := ")"
		if len(v.Items) == 1 {
			closing = ",)"
		}
		p.enclose(v, "(", closing, len(v.Items), func(i int) { p.print(v.Items[i]) })
	case *Set:
		p.printSet(v)
	case *Dict:
		p.printDict(v)
	case Wrapper:
		label, inner := v.Shown()
		closing := ""
		if label != "" {
			label, closing = label+"(", ")"
		}
		p.enclose(v, label, closing, 1, func(int) { p.print(inner) })
	case HasRepr:
		p.WriteString(v.Repr())
	default:
		p.WriteString("<" + v.Type() + " object>")
	}
}

func (p *printer) enclose(container Value, opening, closing string, count int, item func(int)) {
	start := p.Len()
	if span, known := p.visit(container, count); known && start <= maxRepr {
		p.WriteString(p.String()[span[0]:min(span[1], span[0]+maxRepr+1-start)])
		return
	}
	p.WriteString(opening)
	if len(p.open) > MaxDepth || slices.Contains(p.open, container) {
		p.WriteString("..." + closing)
		return
	}
	p.open = append(p.open, container)
	for i := range count {
		if p.Len() > maxRepr {
			p.WriteString("...")
			break
		}
		if i > 0 {
			p.WriteString(", ")
		}
		item(i)
	}
	p.open = p.open[:len(p.open)-1]
	p.WriteString(closing)
	p.remember(container, [2]int{start, p.Len()})
}

func (p *printer) printSet(set *Set) {
	if set.Len() == 0 {
		p.WriteString("set()")
		return
	}
	p.enclose(set, "{", "}", set.Len(), func(i int) { p.print(set.members.entries[i].Key) })
}

func (p *printer) printDict(dict *Dict) {
	entries := dict.Entries()
	if p.typed && dict != nil && dict.Ordered {
		if len(entries) == 0 {
			p.WriteString("OrderedDict()")
			return
		}
		p.enclose(dict, "OrderedDict([", "])", len(entries), func(i int) { p.print(NewTuple(entries[i].Key, entries[i].Value)) })
		return
	}
	p.enclose(dict, "{", "}", len(entries), func(i int) {
		p.print(entries[i].Key)
		p.WriteString(": ")
		if text, ok := entries[i].Value.(Str); ok && p.forYAML && strings.Contains(string(text), "\n") {
			p.quoteWith('"', string(text), unicode.IsPrint)
			return
		}
		p.print(entries[i].Value)
	})
}

func (p *printer) printBytes(data Bytes) {
	chars := make([]rune, len(data))
	for i := range chars {
		chars[i] = rune(data[i])
	}
	p.WriteByte('b')
	p.quote(string(chars), func(char rune) bool { return char >= ' ' && char < unicode.MaxASCII })
}

func (p *printer) printTime(t Time) {
	fmt.Fprintf(p, "datetime.%s(%d, %d, %d", t.Type(), t.Year(), t.Month(), t.Day())
	if !t.DateOnly {
		fmt.Fprintf(p, ", %d, %d", t.Hour(), t.Minute())
		if micro := t.Nanosecond() / 1000; micro > 0 {
			fmt.Fprintf(p, ", %d, %d", t.Second(), micro)
		} else if t.Second() > 0 {
			fmt.Fprintf(p, ", %d", t.Second())
		}
	}
	if t.Zoned {
		p.WriteString(", tzinfo=datetime.timezone" + zoneRepr(t))
	}
	p.WriteByte(')')
}

func zoneRepr(t Time) string {
	const secondsPerDay = 24 * 60 * 60
	switch _, offset := t.Zone(); {
	case offset > 0:
		return fmt.Sprintf("(datetime.timedelta(seconds=%d))", offset)
	case offset < 0:
		return fmt.Sprintf("(datetime.timedelta(days=-1, seconds=%d))", secondsPerDay+offset)
	}
	return ".utc"
}

func (p *printer) quote(chars string, printable func(rune) bool) {
	mark := '\''
	if strings.Contains(chars, "'") && !strings.Contains(chars, `"`) {
		mark = '"'
	}
	p.quoteWith(mark, chars, printable)
}

func (p *printer) quoteWith(mark rune, chars string, printable func(rune) bool) {
	p.WriteRune(mark)
	for _, char := range chars {
		switch {
		case char == mark || char == '\\':
			p.WriteByte('\\')
			p.WriteRune(char)
		case printable(char):
			p.WriteRune(char)
		case char == '\n':
			p.WriteString(`\n`)
		case char == '\r':
			p.WriteString(`\r`)
		case char == '\t':
			p.WriteString(`\t`)
		default:
			p.WriteString(EscapeRune(char))
		}
	}
	p.WriteRune(mark)
}

// EscapeRune writes a character by its code, as Python does in a string literal.
func EscapeRune(char rune) string {
	switch {
	case char <= 0xff:
		return fmt.Sprintf(`\x%02x`, char)
	case char <= 0xffff:
		return fmt.Sprintf(`\u%04x`, char)
	}
	return fmt.Sprintf(`\U%08x`, char)
}
