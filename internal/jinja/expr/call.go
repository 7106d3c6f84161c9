package expr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Scoped is a function that needs the scope that calls it. It receives Markup as it is.
type Scoped interface {
	value.Callable
	CallIn(*Scope, value.Args) (value.Value, error)
}

// arguments is a compiled argument list.
type arguments struct {
	positional, keywords []Expr
	names                []value.Value
	// star and doubleStar are *args and **kwargs.
	star, doubleStar Expr
}

func (p *Parser) arguments() *arguments {
	list := &arguments{}
	if p.Accept("(") {
		p.Each(")", func() { p.argument(list) })
	}
	return list
}

func (p *Parser) argument(list *arguments) {
	switch {
	case list.doubleStar != nil:
		p.Failf("no argument may follow the one with **")
	case p.Accept("**"):
		list.doubleStar = p.Expression()
	case list.star == nil && p.Accept("*"):
		list.star = p.Expression()
	case p.peek().kind == nameToken && p.ahead(1).text == "=":
		list.names = append(list.names, value.Str(p.take().text))
		p.take()
		list.keywords = append(list.keywords, p.Expression())
	case list.star != nil || list.keywords != nil:
		p.Failf("a positional argument cannot follow a named one, or the one with *")
	default:
		list.positional = append(list.positional, p.Expression())
	}
}

func (a *arguments) evaluate(s *Scope) (args value.Args, err error) {
	if args.Positional, err = evaluate(s, a.positional); err != nil {
		return args, err
	}
	if a.star != nil {
		spread, err := a.star(s)
		if err != nil {
			return args, err
		}
		items, err := value.Items(spread)
		if err != nil {
			return args, err
		}
		args.Positional = append(args.Positional, items...)
	}
	if a.keywords != nil || a.doubleStar != nil {
		args.Keywords, err = a.evaluateKeywords(s)
	}
	return args, err
}

func (a *arguments) evaluateKeywords(s *Scope) (*value.Dict, error) {
	given, err := evaluate(s, a.keywords)
	if err != nil {
		return nil, err
	}
	names := a.names
	if a.doubleStar != nil {
		spread, err := a.doubleStar(s)
		if err != nil {
			return nil, err
		}
		dict, ok := spread.(*value.Dict)
		if !ok {
			return nil, cmp.Or(firstUndefined(false, spread), fmt.Errorf("** needs a dict, but got %s", spread.Type()))
		}
		names = slices.Clone(names)
		for name, item := range dict.All() {
			names, given = append(names, name), append(given, item)
		}
	}
	keywords := value.DictOf(make([]value.Entry, 0, len(names)))
	for i, name := range names {
		keywords.Set(name, given[i])
		if keywords.Len() <= i {
			return nil, fmt.Errorf("the argument %s is given twice", value.Repr(name))
		}
	}
	return keywords, nil
}

// Call is a compiled call.
type Call struct {
	pos       diag.Pos
	written   string
	callee    Expr
	arguments *arguments
}

func (p *Parser) call(written string, callee Expr) *Call {
	p.lastCall = &Call{pos: p.Pos(), written: written, callee: callee, arguments: p.arguments()}
	p.lastCallEnd = p.peek().offset
	return p.lastCall
}

// Call reads an expression that must be a call, for {% call %}.
func (p *Parser) Call() *Call {
	offset := p.peek().offset
	p.postfix(offset, p.primary())
	if p.lastCallEnd != p.peek().offset {
		p.Failf("expected the call of a macro")
	}
	return p.lastCall
}

func (c *Call) run(s *Scope) (value.Value, error) { return c.With(s, nil) }

// With makes the call. A caller that is not nil is passed as the argument of that name.
func (c *Call) With(s *Scope, caller value.Value) (value.Value, error) {
	callee, err := c.callee(s)
	if err != nil {
		return nil, err
	}
	args, err := c.arguments.evaluate(s)
	if err != nil {
		return nil, s.Check(c.pos, err)
	}
	if caller != nil {
		args.Keywords = args.Keywords.Copy().With("caller", caller)
	}
	s.CallSite = c.pos
	if s.Reader != nil {
		s.Reader.noteCall(c.pos, callee, args)
	}
	var result value.Value
	switch callee := callee.(type) {
	case Scoped:
		result, err = callee.CallIn(s, args)
	case value.Callable:
		result, err = s.callPlain(callee, args)
		if unanswered := err; errors.Is(err, ErrUnanswered) {
			return s.Missing(func() error { return unanswered }), nil
		}
		if err != nil {
			err = cmp.Or(undefinedArgument(false, args), err)
		} else if text, ok := result.(value.Str); ok {
			err = s.SpendText(len(text))
		} else {
			s.memory.add(roughSize(result))
		}
	case *Undefined:
		err = callee.Explain()
	default:
		err = fmt.Errorf("%s cannot be called, as its type is %s", oneLine(c.written), callee.Type())
	}
	return value.OrNone(result), s.Check(c.pos, err)
}

func (m *Machine) callPlain(callee value.Callable, args value.Args) (value.Value, error) {
	function, isNamed := callee.(*value.Func)
	if !isNamed {
		return callee.Call(plainArgs(args))
	}
	if serialises(function.Name) {
		if err := checkPrintable(value.NewTuple(value.NewTuple(args.Positional...), args.Keywords.Copy())); err != nil {
			return nil, err
		}
	}
	start := startSearch(function.Name)
	result, err := function.Call(plainArgs(args))
	return result, cmp.Or(err, m.endSearch(start, nil))
}

// ErrUnanswered marks the error of a function whose answer is then undefined: only a use of it fails.
var ErrUnanswered = errors.New("the function has no answer")

// Blame names what failed, unless there is no error or it has a form of its own or that name already.
func Blame(culprit string, err error) error {
	_, shaped := errors.AsType[*diag.Error](err)
	if shaped || err == nil {
		return err
	}
	return diag.Blame(culprit, err)
}
