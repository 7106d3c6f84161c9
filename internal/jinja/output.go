package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// maxOrigins is the most lines whose origin is kept. Later ones count as coming from the last of them.
const maxOrigins = 250_000

// output collects text, and for each of its lines the template line that wrote its first word.
type output struct {
	text    strings.Builder
	origins []diag.Pos
	// origin is that of the unfinished line. It is settled once the line is more than blanks.
	origin  diag.Pos
	settled bool
	// total counts the bytes in all outputs of the rendering that are still open.
	total *int
}

// write adds text that all comes from one place.
func (o *output) write(text string, pos diag.Pos) error {
	return o.writeLines(text, func(int) diag.Pos { return pos })
}

// writeLines adds text. originOf gives the place of each of its lines, counted from 0.
func (o *output) writeLines(text string, originOf func(line int) diag.Pos) error {
	return o.add(text, originOf, false, false)
}

// add keeps the columns of verbatim text: of its first line only if that is atStart of both template and output.
func (o *output) add(text string, originOf func(line int) diag.Pos, verbatim, atStart bool) error {
	*o.total += len(text)
	if *o.total > expr.MaxText {
		return diag.At(originOf(0), expr.ErrTooLong)
	}
	o.text.Grow(len(text)) // This doubles the buffer, which leaves less garbage than append does.
	o.text.WriteString(text)
	for number := 0; text != "" && len(o.origins) < maxOrigins; number++ {
		line, rest, ended := strings.Cut(text, "\n")
		if !o.settled {
			o.origin = originOf(number)
			o.settled = strings.TrimSpace(line) != ""
			o.origin.Column = 0
			if verbatim && (number > 0 || atStart) {
				o.origin.Column = int32(utf8.RuneCountInString(line))
			}
		}
		if ended {
			if len(o.origins) == cap(o.origins) {
				o.origins = slices.Grow(o.origins, len(o.origins)) // Likewise.
			}
			o.origins, o.settled = append(o.origins, o.origin), false
		}
		text = rest
	}
	return nil
}

// close returns what was written.
func (o *output) close(name string) *diag.Source {
	*o.total -= o.text.Len()
	return &diag.Source{Name: name, Text: o.text.String(), Origins: append(o.origins, o.origin)}
}

// literal compiles text that stands outside tags, and starts on line first.
func (p *parser) literal(text string, first int) statement {
	source := p.template.source
	verbatim, opens := len(source.Origins) == 0, first == 1 && strings.HasPrefix(source.Text, text)
	if p.syntax.Newline != "\n" {
		text = strings.ReplaceAll(text, "\n", p.syntax.Newline)
	}
	return p.unlessExtended(func(f *frame) error {
		return f.out.add(text, func(line int) diag.Pos { return source.At(first + line) }, verbatim, opens && f.out.text.Len() == 0)
	})
}

func (p *parser) printTag(into *body) {
	for more := !p.AtEnd(); more; more = p.Accept(",") {
		into.add(p.print(p.Pos(), p.Expression()))
	}
}

func (p *parser) print(pos diag.Pos, printed expr.Expr) statement {
	printed = p.located(printed)
	return p.unlessExtended(func(f *frame) error {
		f.captured = nil
		result, err := printed(f.scope)
		if err != nil {
			return err
		}
		return f.print(pos, result, f.scope.Escaping)
	})
}

// print writes a value. If it has as many lines as the macro or block that was just captured, it
// is taken for that text, perhaps indented by a filter, and keeps its origins.
func (f *frame) print(pos diag.Pos, result value.Value, escaping bool) error {
	text, err := f.scope.Text(pos, result)
	if err != nil {
		return err
	}
	if _, safe := result.(expr.Markup); escaping && !safe {
		text = string(expr.Escape(value.Str(text)))
	}
	if captured := f.captured; captured != nil && len(captured.Origins) == strings.Count(text, "\n")+1 {
		return f.out.writeLines(text, func(line int) diag.Pos { return captured.Origins[line].Or(pos) })
	}
	return f.out.write(text, pos)
}

// capture returns what run writes in a copy of f that has the given scope.
func (f *frame) capture(scope *expr.Scope, run statement) (*diag.Source, error) {
	inner := f.in(scope)
	inner.out = &output{total: &f.outputSize}
	err := run(inner)
	f.captured = inner.out.close(f.page.template.source.Name)
	if err != nil {
		return nil, err
	}
	f.machine.Remember(f.captured)
	return f.captured, f.machine.Check(f.captured.At(1), f.machine.SpendText(len(f.captured.Text)))
}

// captureValue is capture as a template sees it: a string, which is Markup where escaping is on.
func (f *frame) captureValue(scope *expr.Scope, escaping bool, run statement) (value.Value, error) {
	captured, err := f.capture(scope, run)
	switch {
	case err != nil:
		return nil, err
	case escaping:
		return expr.Markup(captured.Text), nil
	}
	return value.Str(captured.Text), nil
}
