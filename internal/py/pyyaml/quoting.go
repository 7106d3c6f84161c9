package pyyaml

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const lineBreaks = "\n\r\u0085\u2028\u2029"

func isBreak(char rune) bool {
	return char == '\n' || char == '\r' || char == 0x85 || char == 0x2028 || char == 0x2029
}

// isBlank also holds for 0, which stands for either end of the text.
func isBlank(char rune) bool { return char == ' ' || char == '\t' || char == 0 || isBreak(char) }

func firstRune(text string) rune {
	for _, char := range text {
		return char
	}
	return 0
}

// printable reports whether libyaml writes char unescaped. It escapes tabs, and emoji too.
func (e *emitter) printable(char rune) bool {
	if char < utf8.RuneSelf {
		return char == '\n' || char >= ' ' && char <= '~'
	}
	return e.AllowUnicode && char >= 0xa0 && char <= 0xfffd && char != 0xfeff
}

// isWord reports whether text has only characters that no style minds. Most keys and values do.
func isWord(text string) bool {
	for i := range len(text) {
		char := text[i]
		if letter := char | 0x20; (letter < 'a' || letter > 'z') && !isDigit(char) && char != '_' && char != '/' &&
			(i == 0 || char != '-' && char != '.') {
			return false
		}
	}
	return text != ""
}

// fitness says which styles can hold a text.
type fitness struct {
	plain, singleQuoted, block bool
}

func (e *emitter) examine(text string) fitness {
	if text == "" {
		return fitness{singleQuoted: true}
	}
	fit := fitness{plain: true, singleQuoted: true, block: !strings.HasSuffix(text, " ")}
	if !fit.block || strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") ||
		strings.IndexByte(" #,[]{}&*!|>'\"%@`", text[0]) >= 0 ||
		(text[0] == '-' || text[0] == '?') && isBlank(firstRune(text[1:])) {
		fit.plain = false
	}
	var previous rune
	for i, char := range text {
		switch {
		case !e.printable(char), isBreak(char) && previous == ' ':
			return fitness{}
		case char == ' ' && isBreak(previous):
			fit.singleQuoted = false
		case isBreak(char), char == '#' && previous == ' ', char == ':' && isBlank(firstRune(text[i+1:])),
			e.inFlow && strings.ContainsRune(",?[]{}:", char):
			fit.plain = false
		}
		previous = char
	}
	return fit
}

func (e *emitter) chooseStyle(s scalar, shortKey bool) Style {
	fit := e.examine(s.text)
	switch s.style {
	case Plain, SingleQuoted:
		if s.style == Plain && fit.plain && implicitTag(s.text) == s.tag {
			return Plain
		}
		if fit.singleQuoted {
			return SingleQuoted
		}
	case Literal, Folded:
		if fit.block && !e.inFlow && !shortKey {
			return s.style
		}
	}
	return DoubleQuoted
}

func (e *emitter) scalar(s scalar, shortKey bool) {
	if s.style == Plain && isWord(s.text) && implicitTag(s.text) == s.tag {
		e.word(s.text)
		return
	}
	style := e.chooseStyle(s, shortKey)
	switch {
	case s.tag == tagBinary:
		e.word(tagBinary)
	case s.tag != tagStr && style != Plain:
		e.word("!")
	}
	margin := e.margin
	e.deepen(e.Indent)
	switch style {
	case Plain:
		e.word("")
		e.flowText(s.text, shortKey)
		e.suffix("")
	case SingleQuoted, DoubleQuoted:
		e.quoted(s.text, style, shortKey)
	default:
		e.blockText(s.text, style)
	}
	e.margin = margin
}

func (e *emitter) quoted(text string, style Style, oneLine bool) {
	mark := string(rune(style))
	e.word(mark)
	if style == SingleQuoted {
		e.flowText(strings.ReplaceAll(text, "'", "''"), oneLine)
	} else {
		e.escapedText(text, oneLine)
	}
	e.suffix(mark)
}

// foldsAt reports whether the character at i is a space at which a full line can end.
func (e *emitter) foldsAt(text string, i int) bool {
	return text[i] == ' ' && e.column > e.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

func (e *emitter) flowText(text string, oneLine bool) {
	afterBreak := false
	for i, char := range text {
		switch {
		case !oneLine && e.foldsAt(text, i) && text[i+1] != ' ':
			e.newline()
		case isBreak(char):
			if !afterBreak && char == '\n' {
				// A single newline would read as a space.
				e.lineBreak('\n')
			}
			e.lineBreak(char)
		default:
			if afterBreak {
				e.newline()
			}
			e.char(char)
		}
		afterBreak = isBreak(char)
	}
	if afterBreak {
		e.newline()
	}
}

func (e *emitter) escapedText(text string, oneLine bool) {
	for i, char := range text {
		switch {
		case !e.printable(char), isBreak(char), char == '"', char == '\\':
			e.suffix(escape(char))
		case !oneLine && e.foldsAt(text, i):
			e.newline()
			if text[i+1] == ' ' {
				e.char('\\')
			}
		default:
			e.char(char)
		}
	}
}

// escape returns the escape for char within double quotes.
func escape(char rune) string {
	// Each character is followed by its letter.
	const short = "\x000\aa\bb\tt\nn\vv\ff\rr\x1be\"\"\\\\\u0085N\u00a0_\u2028L\u2029P"
	if i := strings.IndexRune(short, char); i >= 0 {
		return `\` + string(short[i+utf8.RuneLen(char)])
	}
	switch {
	case char <= 0xff:
		return fmt.Sprintf(`\x%02X`, char)
	case char <= 0xffff:
		return fmt.Sprintf(`\u%04X`, char)
	}
	return fmt.Sprintf(`\U%08X`, char)
}

func (e *emitter) blockHeader(text string, style Style) {
	e.word(string(rune(style)))
	if first := firstRune(text); first == ' ' || isBreak(first) {
		e.suffix(strconv.Itoa(e.Indent))
	}
	last, size := utf8.DecodeLastRuneInString(text)
	beforeLast, _ := utf8.DecodeLastRuneInString(text[:len(text)-size])
	e.openEnded = isBreak(last) && (size == len(text) || isBreak(beforeLast))
	if e.openEnded {
		e.suffix("+")
	} else if !isBreak(last) {
		e.suffix("-")
	}
	e.lineBreak('\n')
}

func (e *emitter) blockText(text string, style Style) {
	e.blockHeader(text, style)
	afterBreak, indented := true, true
	for i, char := range text {
		switch {
		case isBreak(char):
			if style == Folded && char == '\n' && !afterBreak && !indented && !isBlank(firstRune(strings.TrimLeft(text[i:], lineBreaks))) {
				e.lineBreak('\n')
			}
			e.lineBreak(char)
		case afterBreak:
			e.newline()
			e.char(char)
			indented = char == ' '
		case style == Folded && char == ' ' && e.column > e.Width && firstRune(text[i+1:]) != ' ':
			e.newline()
		default:
			e.char(char)
		}
		afterBreak = isBreak(char)
	}
}
