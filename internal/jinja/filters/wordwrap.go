package filters

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// wrapper breaks lines where Python's textwrap does.
type wrapper struct {
	width                      int
	breakWords, breakAtHyphens bool
}

// Wrap returns the lines that wordwrap makes of one paragraph. width must be greater than 0.
func Wrap(paragraph string, width int) []string {
	w := wrapper{width, true, true}
	return w.wrap(w.chunks(paragraph))
}

func wordWrap(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "width", "break_long_words", "wrapstring", "break_on_hyphens")
	w, newline := wrapper{p.Int(0, 79), p.Bool(1, true), p.Bool(3, true)}, p.Str(2, rt.Newline())
	if w.width < 1 {
		p.Fail(errors.New("the width must be greater than 0"))
	}
	text := needStr(&p, input)
	p.Fail(builtin.CheckItems(len(text), 1))
	paragraphs, err := builtin.SplitLines(text, false)
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	var lines []string
	for _, paragraph := range paragraphs {
		wrapped := w.wrap(w.chunks(paragraph))
		if len(wrapped) == 0 {
			wrapped = []string{""}
		}
		lines = append(lines, wrapped...)
	}
	return builtin.TextResult(builtin.Join(lines, newline))
}

// chunks cuts a paragraph into words and spaces, between any two of which a line may end.
func (w wrapper) chunks(paragraph string) (chunks [][]rune) {
	for run := range builtin.Runs(paragraph, func(char rune) bool { return char == ' ' || char == '\t' }) {
		chars, start := word(run), 0
		for i := 1; i < len(chars) && w.breakAtHyphens; i++ {
			if chars.hyphenEndsAt(i) || chars.dashStartsAt(i) || chars.at(i) != '-' && chars.dashStartsAt(start) {
				chunks, start = append(chunks, chars[start:i]), i
			}
		}
		chunks = append(chunks, chars[start:])
	}
	return chunks
}

func (w wrapper) wrap(chunks [][]rune) (lines []string) {
	blank := func(chunk []rune) bool {
		return !slices.ContainsFunc(chunk, func(char rune) bool { return !builtin.IsSpace(char) })
	}
	for len(chunks) > 0 {
		if len(lines) > 0 && blank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			line, room, chunks = append(line, chunks[0]), room-len(chunks[0]), chunks[1:]
		}
		if len(chunks) > 0 && len(chunks[0]) > w.width {
			if w.breakWords {
				end := w.breakPoint(chunks[0][:room])
				line, chunks[0] = append(line, chunks[0][:end]), chunks[0][end:]
			} else if len(line) == 0 {
				line, chunks = append(line, chunks[0]), chunks[1:]
			}
		}
		if len(line) > 0 && blank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// breakPoint says how much of the part of a long word that fits stays on the line.
func (w wrapper) breakPoint(fits []rune) int {
	firstLetter := slices.IndexFunc(fits, func(char rune) bool { return char != '-' })
	for i := len(fits) - 1; w.breakAtHyphens && firstLetter >= 0 && i > firstLetter; i-- {
		if fits[i] == '-' {
			return i + 1
		}
	}
	return len(fits)
}

// word is text without spaces.
type word []rune

func (w word) at(i int) rune {
	if i < 0 || i >= len(w) {
		return ' '
	}
	return w[i]
}

func (w word) letterAt(i int) bool { return isWordChar(w.at(i)) && !unicode.IsDigit(w.at(i)) }

// hyphenEndsAt reports whether a hyphen with two letters on each side stands before i.
func (w word) hyphenEndsAt(i int) bool {
	twoLetters := func(from, direction int) bool {
		next := from + direction
		return w.letterAt(from) && (w.letterAt(next) || w.at(next) == '-' && w.letterAt(next+direction))
	}
	return w.at(i-1) == '-' && twoLetters(i-2, -1) && twoLetters(i, 1)
}

// dashStartsAt reports whether two or more hyphens between words start at i.
func (w word) dashStartsAt(i int) bool {
	if before := w.at(i - 1); !isWordChar(before) && !strings.ContainsRune(`!"'&.,?`, before) {
		return false
	}
	end := i
	for w.at(end) == '-' {
		end++
	}
	return end-i >= 2 && isWordChar(w.at(end))
}
