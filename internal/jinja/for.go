package jinja

import (
	"errors"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// These travel from {% break %} and {% continue %} up to their loop.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

// forLoop is a compiled {% for %}.
type forLoop struct {
	pos    diag.Pos
	target expr.Target
	// keeps is the loop's if, and otherwise its else. Either may be nil.
	keeps              func(*expr.Scope) (bool, error)
	content, otherwise *body
	recursive          bool
	// named is true if the content reads the variable loop.
	named bool
}

func (p *parser) forStatement(into *body, opener tag) {
	loop := &forLoop{pos: opener.pos, target: p.Target()}
	p.Expect("in")
	sequence := p.located(p.Tuple(p.Operand))
	if p.Accept("if") {
		loop.keeps = expr.Condition(p.Pos(), p.Expression())
	}
	loop.recursive = p.Accept("recursive")

	mentions := p.Mentions.Loop
	content, end := p.scoped(place{inLoop: true, inCapture: p.place.inCapture}, opener, "else", "endfor")
	loop.content, loop.named = content, loop.recursive || p.Mentions.Loop > mentions
	bodies := []*body{content}
	if end == "else" {
		loop.otherwise, _ = p.scoped(place{inLoop: p.place.inLoop && !loop.recursive, inCapture: p.place.inCapture}, opener, "endfor")
		bodies = append(bodies, loop.otherwise)
	}
	into.add(func(f *frame) error {
		items, err := sequence(f.scope)
		if err != nil {
			return err
		}
		if text, isText := items.(value.Str); isText && f.scope.Reader != nil {
			f.scope.Reader(expr.Lookup{At: loop.pos, Key: text, Function: expr.Loop})
		}
		return loop.run(f, items, 0)
	}, bodies...)
}

func (p *parser) loopControl(opener tag) statement {
	if !p.place.inLoop {
		p.Failf("'%s' is outside a loop", opener.name)
	}
	signal := errContinue
	if opener.name == "break" {
		signal = errBreak
	}
	return func(*frame) error { return signal }
}

func (l *forLoop) run(f *frame, sequence value.Value, depth int) error {
	state, err := newLoopState(l, f, sequence, depth)
	if err != nil {
		return err
	}
	// As in Jinja, the else runs unless some pass has reached the end of the content.
	completed := false
	for pass := f.in(nil); state.has(state.index); state.index++ {
		pass.scope = f.scope.Child()
		if l.named {
			pass.scope.Set(value.Str("loop"), state)
		}
		if err := l.assign(pass.scope, state.items[state.index]); err != nil {
			return err
		}
		err := l.content.run(pass)
		if errors.Is(err, errBreak) {
			break
		}
		if err != nil && !errors.Is(err, errContinue) {
			return err
		}
		completed = completed || err == nil
	}
	if state.err != nil || completed || l.otherwise == nil {
		return state.err
	}
	return l.otherwise.run(f.in(f.scope.Child()))
}

// assign gives the loop's variables an item, and counts that as a step.
func (l *forLoop) assign(scope *expr.Scope, item value.Value) error {
	if err := scope.Spend(1); err != nil {
		return diag.At(l.pos, err)
	}
	return l.target(scope, item)
}
