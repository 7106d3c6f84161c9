package lsp

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// span is a stretch of a text, in bytes.
type span struct{ start, end int }

func (s span) holds(offset int) bool { return s.start <= offset && offset <= s.end }

// text is a file's content with all lines ending in \n, which moves no position of the protocol.
type text struct {
	content string
	// starts holds the offset of each line.
	starts []int
}

func newText(content string) text {
	if strings.Contains(content, "\r") {
		content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	}
	t := text{content: content, starts: []int{0}}
	for offset := range len(content) {
		if content[offset] == '\n' {
			t.starts = append(t.starts, offset+1)
		}
	}
	return t
}

func (t text) at(s span) string { return t.content[s.start:s.end] }

// line counts from 0, and leaves out the ending. One that the text lacks is the nearest.
func (t text) line(number int) span {
	number = max(number, 0)
	if number+1 < len(t.starts) {
		return span{t.starts[number], t.starts[number+1] - 1}
	}
	return span{t.starts[len(t.starts)-1], len(t.content)}
}

func (t text) lineOf(offset int) int {
	next, _ := slices.BinarySearch(t.starts, offset+1)
	return next - 1
}

// advance returns the offset that lies count units into a line.
func (t text) advance(line span, count int, units func(rune) int) int {
	for i, char := range t.at(line) {
		if count <= 0 {
			return line.start + i
		}
		count -= units(char)
	}
	return line.end
}

func (t text) offset(at position) int { return t.advance(t.line(at.Line), at.Character, utf16.RuneLen) }

// column takes a line and a character that count from 1, as gosalt's and YAML's do.
func (t text) column(line, column int) int {
	return t.advance(t.line(line-1), column-1, func(rune) int { return 1 })
}

func (t text) position(offset int) position {
	at := position{Line: t.lineOf(offset)}
	for _, char := range t.content[t.starts[at.Line]:offset] {
		at.Character += utf16.RuneLen(char)
	}
	return at
}

func (t text) rangeOf(s span) textRange { return textRange{t.position(s.start), t.position(s.end)} }

func (t text) trim(s span) span {
	s.end = s.start + len(strings.TrimRightFunc(t.at(s), unicode.IsSpace))
	s.start = s.end - len(strings.TrimLeftFunc(t.at(s), unicode.IsSpace))
	return s
}

// find returns the first place within a span where word is no part of a longer one.
func (t text) find(within span, word string) (span, bool) {
	for from := within.start; word != ""; {
		distance := strings.Index(t.content[from:within.end], word)
		if distance < 0 {
			break
		}
		found := span{from + distance, from + distance + len(word)}
		before, _ := utf8.DecodeLastRuneInString(t.content[within.start:found.start])
		after, _ := utf8.DecodeRuneInString(t.content[found.end:within.end])
		if !isWordPart(before) && !isWordPart(after) {
			return found, true
		}
		from = found.start + 1
	}
	return span{}, false
}

// findInLine falls back on the whole line, which counts from 1.
func (t text) findInLine(line int, word string) span {
	if found, ok := t.find(t.line(line-1), word); ok {
		return found
	}
	return t.trim(t.line(line - 1))
}

// wordEnd returns where the name that starts at offset ends.
func (t text) wordEnd(offset int) int {
	return len(t.content) - len(strings.TrimLeftFunc(t.content[offset:], isNamePart))
}

func isWordPart(char rune) bool {
	return char == '_' || unicode.IsLetter(char) || unicode.IsDigit(char)
}

// isNamePart is for keys and IDs, which may have dashes.
func isNamePart(char rune) bool { return char == '-' || isWordPart(char) }

// pathOf returns "" for what is no file.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	return parsed.Path
}

func uriOf(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func isBelow(path, folder string) bool {
	return strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}
