package jinja

import (
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value/builtin"
)

type tagKind byte

const (
	blockTag tagKind = iota
	variableTag
	commentTag
	lineStatementTag
	lineCommentTag
	// noTag follows the last text, and rawTag is a block tag that turns out to be {% raw %}.
	noTag
	rawTag
)

// opening is where a tag begins, and where its content does.
type opening struct{ start, content int }

// scanner splits a template into text and tags, and does all of Jinja's whitespace control.
type scanner struct {
	*expr.Parser
	syntax       Syntax
	text         string
	offset, line int
	// preamble is the line before a header, until it is emitted.
	preamble string
	// upcoming holds the next opening of each kind, so that no stretch is searched twice.
	upcoming [noTag]opening
	// tagLine is where the latest tag starts, and tagEndLine where it ends.
	tagLine, tagEndLine int
}

func newScanner(source *diag.Source, syntax Syntax) *scanner {
	text := source.Text
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if !syntax.KeepTrailingNewline {
		text = strings.TrimSuffix(text, "\n")
	}
	s := &scanner{Parser: expr.NewParser(source, text), syntax: syntax, text: text, line: 1}
	s.Newline = syntax.Newline
	for range syntax.HeaderLine {
		line, _, _ := strings.Cut(text[s.offset:], "\n")
		s.advance(min(s.offset+len(line)+1, len(text)))
	}
	if syntax.HeaderLine == 2 {
		s.preamble = text[:strings.IndexByte(text, '\n')+1]
	}
	for kind := range noTag {
		s.upcoming[kind] = s.search(kind)
	}
	return s
}

// next gives the text before the next block or variable tag to emit, piece by piece, then scans
// that tag and returns its kind.
func (s *scanner) next(emit func(text string, line int)) tagKind {
	if s.preamble != "" {
		emit(s.preamble, 1)
		s.preamble = ""
	}
	for s.Err() == nil {
		kind, tag := s.nearest()
		if kind == noTag {
			emit(s.text[s.offset:], s.line)
			s.advance(len(s.text))
			break
		}
		s.open(kind, tag, emit)
		if kind == blockTag && s.opensRaw() {
			kind = rawTag
		}
		switch kind {
		case rawTag:
			s.scanRaw(emit)
		case commentTag:
			s.skipComment()
		case lineCommentTag:
			line, _, _ := strings.Cut(s.text[s.offset:], "\n")
			s.offset += len(line)
		case lineStatementTag:
			s.scanLineStatement()
			return blockTag
		case blockTag:
			s.scanTag(s.syntax.BlockEnd, "-+", s.syntax.TrimBlocks)
			return kind
		default:
			s.scanTag(s.syntax.VariableEnd, "-", false)
			return kind
		}
	}
	return noTag
}

func (s *scanner) advance(offset int) {
	s.line += strings.Count(s.text[s.offset:offset], "\n")
	s.offset = offset
}

// nearest returns the tag that starts first; of two that start together, the one with the longer mark.
func (s *scanner) nearest() (tagKind, opening) {
	found, best := noTag, opening{len(s.text), len(s.text)}
	for kind := range noTag {
		if s.upcoming[kind].start < s.offset {
			s.upcoming[kind] = s.search(kind)
		}
		if tag := s.upcoming[kind]; tag.start < best.start || tag.start == best.start && tag.content > best.content {
			found, best = kind, tag
		}
	}
	return found, best
}

// search finds the next opening of a kind. Without one, it is at the end of the text.
func (s *scanner) search(kind tagKind) opening {
	mark := [...]string{s.syntax.BlockStart, s.syntax.VariableStart, s.syntax.CommentStart, s.syntax.LineStatement, s.syntax.LineComment}[kind]
	for from := s.offset; mark != ""; {
		distance := strings.Index(s.text[from:], mark)
		if distance < 0 {
			break
		}
		tag := opening{from + distance, from + distance + len(mark)}
		if kind == lineStatementTag || kind == lineCommentTag {
			tag.start = s.offset + len(strings.TrimRight(s.text[s.offset:tag.start], " \t\v"))
		}
		if kind != lineStatementTag || s.startsLine(tag.start) {
			return tag
		}
		from = tag.content
	}
	return opening{len(s.text), len(s.text)}
}

func (s *scanner) startsLine(offset int) bool { return offset == 0 || s.text[offset-1] == '\n' }

// open emits the text before a tag, trimmed as the tag asks, and moves to the tag's content.
func (s *scanner) open(kind tagKind, tag opening, emit func(string, int)) {
	text, sign := s.text[s.offset:tag.start], signAt(s.text[tag.content:], "-+")
	if sign == "-" {
		text = strings.TrimRightFunc(text, builtin.IsSpace)
	} else if sign == "" && kind != variableTag && s.syntax.LstripBlocks {
		lineStart := strings.LastIndexByte(text, '\n') + 1
		if s.startsLine(s.offset+lineStart) && trimSpace(text[lineStart:]) == "" {
			text = text[:lineStart]
		}
	}
	emit(text, s.line)
	s.advance(tag.content + len(sign))
	s.tagLine = s.line
}

// signAt returns the first character of text if it is one of the signs.
func signAt(text, signs string) string {
	if text != "" && strings.IndexByte(signs, text[0]) >= 0 {
		return text[:1]
	}
	return ""
}

func trimSpace(text string) string { return strings.TrimLeftFunc(text, builtin.IsSpace) }

// closing returns the length of the end of a tag at the start of text, or 0.
func closing(text, mark, signs string) int {
	if sign := signAt(text, signs); sign != "" && strings.HasPrefix(text[1:], mark) {
		return 1 + len(mark)
	}
	if strings.HasPrefix(text, mark) {
		return len(mark)
	}
	return 0
}

// close moves past the end of a tag, which is at offset, and past the whitespace that it removes.
func (s *scanner) close(offset int, mark, signs string, trimsNewline bool) {
	s.advance(offset)
	s.tagEndLine = s.line
	size := closing(s.text[offset:], mark, signs)
	rest := s.text[offset+size:]
	if signed := size > len(mark); signed && s.text[offset] == '-' {
		rest = trimSpace(rest)
	} else if !signed && trimsNewline {
		rest = strings.TrimPrefix(rest, "\n")
	}
	s.advance(len(s.text) - len(rest))
}

func (s *scanner) scanTag(mark, signs string, trimsNewline bool) {
	end := s.Scan(s.offset, s.line, func(rest string) bool { return closing(rest, mark, signs) > 0 })
	s.close(end, mark, signs, trimsNewline)
}

// scanLineStatement also takes the blank lines that follow, as Jinja does.
func (s *scanner) scanLineStatement() {
	s.advance(s.Scan(s.offset, s.line, func(rest string) bool { return rest == "" || rest[0] == '\n' }))
	s.tagEndLine = s.line
	end := len(s.text) - len(trimSpace(s.text[s.offset:]))
	if end < len(s.text) {
		end = s.offset + strings.LastIndexByte(s.text[s.offset:end], '\n') + 1
	}
	s.advance(end)
}

func (s *scanner) skipComment() {
	size := strings.Index(s.text[s.offset:], s.syntax.CommentEnd)
	if size < 0 {
		s.FailAt(s.line, "the comment that %s starts is never closed; to print %[1]s, put it inside a raw block", s.syntax.CommentStart)
		return
	}
	if last, _ := utf8.DecodeLastRuneInString(s.text[s.offset : s.offset+size]); last == '-' || last == '+' {
		size--
	}
	s.close(s.offset+size, s.syntax.CommentEnd, "-+", s.syntax.TrimBlocks)
}

// soleWord returns where a block tag ends if its content, at offset, is just the word. Otherwise it is 0.
func (s *scanner) soleWord(offset int, word string) int {
	rest, found := strings.CutPrefix(trimSpace(s.text[offset:]), word)
	rest = trimSpace(rest)
	if !found || closing(rest, s.syntax.BlockEnd, "-+") == 0 {
		return 0
	}
	return len(s.text) - len(rest)
}

func (s *scanner) opensRaw() bool { return s.soleWord(s.offset, "raw") > 0 }

func (s *scanner) scanRaw(emit func(string, int)) {
	s.close(s.soleWord(s.offset, "raw"), s.syntax.BlockEnd, "-+", false)
	for from := s.offset; ; {
		distance := strings.Index(s.text[from:], s.syntax.BlockStart)
		if distance < 0 {
			s.FailAt(s.tagLine, "the raw block is never closed: 'endraw' is missing")
			return
		}
		tag := opening{from + distance, from + distance + len(s.syntax.BlockStart)}
		if end := s.soleWord(tag.content+len(signAt(s.text[tag.content:], "-+")), "endraw"); end > 0 {
			s.open(rawTag, tag, emit)
			s.close(end, s.syntax.BlockEnd, "-+", s.syntax.TrimBlocks)
			return
		}
		from = tag.start + 1
	}
}
