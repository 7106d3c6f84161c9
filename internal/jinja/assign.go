package jinja

import (
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

func (p *parser) set(into *body, opener tag) {
	target := p.Target()
	if p.Accept("=") {
		into.add(assign(target, p.located(p.Tuple(p.Expression))))
		return
	}
	var filters expr.Pipe
	if p.Accept("|") {
		filters = p.Filters()
	}
	p.noteAssigned(!p.Guarded)
	content, _ := p.scoped(place{inLoop: p.place.inLoop, inCapture: true}, opener, "endset")
	into.add(func(f *frame) error {
		text, err := f.filtered(content, filters)
		if err != nil {
			return err
		}
		return target(f.scope, text)
	}, content)
}

func assign(target expr.Target, source expr.Expr) statement {
	return func(f *frame) error {
		result, err := source(f.scope)
		if err != nil {
			return err
		}
		return target(f.scope, result)
	}
}

// filtered returns the output of content, after the filters if there are any.
func (f *frame) filtered(content *body, filters expr.Pipe) (value.Value, error) {
	scope := f.scope.Child()
	text, err := f.captureValue(scope, scope.Escaping, content.run)
	if err != nil || filters == nil {
		return text, err
	}
	return filters(scope, text)
}

func (p *parser) filterBlock(opener tag) (statement, *body) {
	filters := p.Filters()
	content, _ := p.scoped(p.place, opener, "endfilter")
	return func(f *frame) error {
		result, err := f.filtered(content, filters)
		if err != nil {
			return err
		}
		return f.print(opener.pos, result, false)
	}, content
}

func (p *parser) do() statement {
	effect := p.located(p.Tuple(p.Expression))
	return func(f *frame) error {
		_, err := effect(f.scope)
		return err
	}
}

func (p *parser) with(opener tag) (statement, *body) {
	var targets []expr.Target
	var sources []expr.Expr
	for !p.AtEnd() {
		if targets != nil {
			p.Expect(",")
		}
		targets = append(targets, p.Target())
		p.Expect("=")
		sources = append(sources, p.Expression())
	}
	content, _ := p.scoped(p.place, opener, "endwith")
	return func(f *frame) error {
		inner := f.scope.Child()
		for i, source := range sources {
			result, err := source(f.scope)
			if err == nil {
				err = targets[i](inner, result)
			}
			if err != nil {
				return err
			}
		}
		return content.run(f.in(inner))
	}, content
}

func (p *parser) autoescape(opener tag) (statement, *body) {
	enabled := expr.Condition(p.Pos(), p.Expression())
	content, _ := p.scoped(p.place, opener, "endautoescape")
	return func(f *frame) (err error) {
		inner := f.scope.Child()
		if inner.Escaping, err = enabled(f.scope); err != nil {
			return err
		}
		return content.run(f.in(inner))
	}, content
}
