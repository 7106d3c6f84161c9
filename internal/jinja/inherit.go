package jinja

import (
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// block is one definition of a {% block %}.
type block struct {
	content  *body
	required bool
}

func (p *parser) extendsTag(opener tag) statement {
	if p.level != p.top {
		p.Failf("'extends' cannot stand inside a loop, a macro or another block")
	}
	name := p.Expression()
	p.extends = true
	return func(f *frame) error {
		if f.page.parent != nil {
			return diag.Errorf(opener.pos, "the template already extends another, on line %d", f.page.extendedAt.Line)
		}
		parent, _, err := f.load(opener.pos, name)
		if err != nil {
			return err
		}
		f.page.parent, f.page.extendedAt = parent, opener.pos
		f.addBlocks(parent)
		return nil
	}
}

// unlessExtended skips output that follows an extends, since the parent prints in its place.
func (p *parser) unlessExtended(run statement) statement {
	if !p.extends || p.place.inCapture {
		return run
	}
	return func(f *frame) error {
		if f.page.parent != nil {
			return nil
		}
		return run(f)
	}
}

func (f *frame) addBlocks(template *Template) {
	if f.page.blocks == nil && template.blocks != nil {
		f.page.blocks = map[string][]*block{}
		f.page.private.Set(value.Str("self"), self{f})
	}
	for name, definition := range template.blocks {
		f.page.blocks[name] = append(f.page.blocks[name], definition)
	}
}

func (p *parser) block(opener tag) (statement, *body) {
	name, scoped := p.Name(), p.Accept("scoped")
	defined := &block{required: p.Accept("required")}
	if p.template.blocks[name] != nil {
		p.Failf("the block '%s' is defined twice", name)
	}
	if p.template.blocks == nil {
		p.template.blocks = map[string]*block{}
	}
	p.template.blocks[name] = defined
	if scoped {
		p.Mentions.Loop++ // A block that overrides this one may read it.
	}
	substance := p.substance
	defined.content, _ = p.scoped(place{inCapture: true}, opener, "endblock")
	if defined.required && p.substance > substance {
		p.Fail(diag.Errorf(opener.pos, "the block '%s' is required, so it may hold only comments and whitespace", name))
	}
	p.Accept(name)
	return p.unlessExtended(func(f *frame) error {
		if defined.required && len(f.page.blocks[name]) == 1 {
			return diag.Errorf(opener.pos, "the block '%s' is required, but no template defines it", name)
		}
		inner := f.in(nil)
		if scoped {
			inner.blockScope = f.scope
		}
		return f.nested("reached", opener.pos, func() error { return blockRef{inner, name, 0}.run(inner) })
	}), defined.content
}

// blockRef is a definition of a block as a value: super, or self.NAME. Level 0 is the most derived.
type blockRef struct {
	frame *frame
	name  string
	level int
}

func (b blockRef) run(f *frame) error {
	scope := f.blockScope.Child()
	scope.Unveiled = true
	scope.Set(value.Str("super"), b.Attr("super"))
	return f.page.blocks[b.name][b.level].content.run(f.in(scope))
}

func (blockRef) Type() string { return "BlockReference" }

func (b blockRef) Attr(name string) value.Value {
	switch {
	case name != "super":
		return nil
	case b.level+1 == len(b.frame.page.blocks[b.name]):
		return b.frame.machine.Undefined(fmt.Sprintf("no parent template has a block '%s'", b.name))
	}
	return blockRef{b.frame, b.name, b.level + 1}
}

func (b blockRef) Call(args value.Args) (value.Value, error) {
	return b.CallIn(b.frame.blockScope, args)
}

func (b blockRef) CallIn(caller *expr.Scope, args value.Args) (value.Value, error) {
	if _, err := args.Match(0); err != nil {
		return nil, fmt.Errorf("the block '%s' %w", b.name, err)
	}
	return b.frame.invoke(caller, nil, b.run)
}

// self is the variable of that name, whose attributes are the blocks.
type self struct{ frame *frame }

func (self) Type() string { return "TemplateReference" }

func (s self) Attr(name string) value.Value {
	if s.frame.page.blocks[name] == nil {
		return nil
	}
	return blockRef{s.frame, name, 0}
}
