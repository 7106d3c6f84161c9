package pyyaml

import (
	"unicode/utf8"
)

// emitter keeps track of where on its line the output stands. It is not yaml.v3's, whose lists are
// indented differently and whose width cannot be set.
type emitter struct {
	Options
	out []byte
	// margin is the indentation of the current node, or -1 at the root.
	margin, column int
	// inMargin holds while the line has nothing but indentation and bullets.
	afterSpace, inMargin bool
	inFlow               bool
	// openEnded is set by a block scalar that keeps its final newlines, and calls for a "...".
	openEnded bool
}

// deepen indents one level further, or by atRoot at the root.
func (e *emitter) deepen(atRoot int) {
	if e.margin < 0 {
		e.margin = atRoot
	} else {
		e.margin += e.Indent
	}
}

// newline moves to the margin, on the next line unless this one is still short of it.
func (e *emitter) newline() {
	margin := max(e.margin, 0)
	if !e.inMargin || e.column > margin || e.column == margin && !e.afterSpace {
		e.lineBreak('\n')
	}
	for e.column < margin {
		const spaces = "                                "
		count := min(margin-e.column, len(spaces))
		e.out = append(e.out, spaces[:count]...)
		e.column += count
	}
	e.afterSpace = true
}

func (e *emitter) lineBreak(char rune) {
	e.out = utf8.AppendRune(e.out, char)
	e.column, e.inMargin, e.afterSpace = 0, true, true
}

func (e *emitter) char(char rune) {
	e.out = utf8.AppendRune(e.out, char)
	e.column++
	e.inMargin = false
}

// suffix writes ASCII text with no space before it.
func (e *emitter) suffix(text string) {
	e.out = append(e.out, text...)
	e.column += len(text)
	e.afterSpace, e.inMargin = false, false
}

// word writes ASCII text, set off by a space.
func (e *emitter) word(text string) {
	if !e.afterSpace {
		e.char(' ')
	}
	e.suffix(text)
}

// bullet writes an indicator after which a nested block may start on the same line.
func (e *emitter) bullet(text string) {
	inMargin := e.inMargin
	e.word(text)
	e.inMargin = inMargin && !e.inFlow
}

func (e *emitter) openBracket(bracket string) {
	e.word(bracket)
	e.afterSpace = true
	e.deepen(e.Indent)
}
