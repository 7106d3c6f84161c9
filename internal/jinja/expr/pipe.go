package expr

import (
	"cmp"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Need is the use of a filter or a test.
type Need struct {
	pos    diag.Pos
	name   string
	isTest bool
}

// Check fails if the library lacks it.
func (n Need) Check(library Library) error {
	switch {
	case n.isTest && library.Test(n.name) == nil:
		return unknown(n.pos, "test", n.name, library.TestNames())
	case !n.isTest && library.Filter(n.name) == nil:
		return unknown(n.pos, "filter", n.name, library.FilterNames())
	}
	return nil
}

func unknown(pos diag.Pos, kind, name string, known []string) error {
	return diag.Errorf(pos, "there is no %s named '%s'", kind, name).Suggest(name, slices.Values(known))
}

// Pipe is a compiled filter with its arguments, or a chain of them.
type Pipe func(s *Scope, input value.Value) (value.Value, error)

// filtered reads an operand with its filters and tests.
func (p *Parser) filtered() Expr {
	defer p.Ascend(p.depth)
	offset := p.peek().offset
	result := p.signed()
	for {
		switch {
		case p.Accept("|"):
			result = piped(result, p.filter())
		case p.Accept("is", "not"):
			result = negated(p.Pos(), piped(result, p.test()))
		case p.Accept("is"):
			result = piped(result, p.test())
		case p.At("("):
			result = p.call(p.since(offset), result).run
		default:
			return result
		}
		p.Descend()
	}
}

func piped(operand Expr, pipe Pipe) Expr {
	return func(s *Scope) (value.Value, error) {
		input, err := operand(s)
		if err != nil {
			return nil, err
		}
		return pipe(s, input)
	}
}

// Filters reads a chain of filters without an operand, as {% filter %} has.
func (p *Parser) Filters() Pipe {
	chain := []Pipe{p.filter()}
	for p.Accept("|") {
		chain = append(chain, p.filter())
	}
	return func(s *Scope, input value.Value) (_ value.Value, err error) {
		for _, pipe := range chain {
			if input, err = pipe(s, input); err != nil {
				break
			}
		}
		return input, err
	}
}

// need reads the name of a filter or test.
func (p *Parser) need(isTest bool) Need {
	pos, offset := p.Pos(), p.peek().offset
	for p.Name(); p.Accept("."); {
		p.Name()
	}
	need := Need{pos: pos, name: p.since(offset), isTest: isTest}
	if !p.Guarded {
		p.Needs = append(p.Needs, need)
	}
	return need
}

func (p *Parser) filter() Pipe {
	need := p.need(false)
	list := p.arguments()
	return func(s *Scope, input value.Value) (value.Value, error) {
		args, err := list.evaluate(s)
		if err == nil {
			input, err = s.ApplyFilter(need.name, input, args)
		}
		return input, s.Check(need.pos, err)
	}
}

func (p *Parser) test() Pipe {
	need := p.need(true)
	var list *arguments
	if p.atBareArgument() {
		list = &arguments{positional: []Expr{p.signed()}}
	} else {
		list = p.arguments()
	}
	return func(s *Scope, input value.Value) (value.Value, error) {
		args, err := list.evaluate(s)
		passes := false
		if err == nil {
			passes, err = s.ApplyTest(need.name, input, args)
		}
		return value.Bool(passes), s.Check(need.pos, err)
	}
}

// atBareArgument reports whether a test's argument follows without brackets, as in `is divisibleby 3`.
func (p *Parser) atBareArgument() bool {
	switch next := p.peek(); next.kind {
	case endToken:
		return false
	case operatorToken:
		return next.text == "[" || next.text == "{"
	default:
		return next.text != "else" && next.text != "or" && next.text != "and"
	}
}

func (m *Machine) HasFilter(name string) bool { return m.Library.Filter(name) != nil }

func (m *Machine) HasTest(name string) bool { return m.Library.Test(name) != nil }

func (s *Scope) ApplyFilter(name string, input value.Value, args value.Args) (value.Value, error) {
	filter := s.Library.Filter(name)
	if filter == nil {
		return nil, Need{name: name}.Check(s.Library)
	}
	if !FilterTakesUndefined(name) {
		if err := cmp.Or(firstUndefined(true, input), undefinedArgument(true, args)); err != nil {
			return nil, err
		}
	}
	if serialises(name) {
		if err := checkPrintable(input); err != nil {
			return nil, err
		}
	}
	if text, safe := input.(Markup); safe && keepsMarkup(name) {
		return onMarkup(name, args, func(args value.Args) (value.Value, error) { return s.ApplyFilter(name, value.Str(text), args) })
	}
	if !FilterTakesMarkup(name) {
		input, args = Plain(input), plainArgs(args)
	}
	start := startSearch(name)
	result, err := filter(s, input, args)
	err = cmp.Or(err, s.endSearch(start, input))
	if err != nil {
		return nil, cmp.Or(firstUndefined(false, input), Blame("filter "+name, err))
	}
	if name == "default" || name == "d" {
		return result, nil // It builds nothing, however large its result is.
	}
	return value.OrNone(result), s.spendOn(result)
}

func (s *Scope) ApplyTest(name string, input value.Value, args value.Args) (bool, error) {
	test := s.Library.Test(name)
	if test == nil {
		return false, Need{name: name, isTest: true}.Check(s.Library)
	}
	if !TestTakesUndefined(name) {
		if err := cmp.Or(firstUndefined(true, input), undefinedArgument(true, args)); err != nil {
			return false, err
		}
	}
	if name != "escaped" {
		input = Plain(input)
	}
	start := startSearch(name)
	passes, err := test(s, input, plainArgs(args))
	err = cmp.Or(err, s.endSearch(start, input))
	if err != nil {
		return false, cmp.Or(firstUndefined(false, input), Blame("test "+name, err))
	}
	return passes, nil
}
