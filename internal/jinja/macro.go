package jinja

import (
	"fmt"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// definition is a compiled macro, or the content of a {% call %}.
type definition struct {
	name       value.Value
	parameters []value.Value
	// defaults has nil for a parameter without one.
	defaults []expr.Expr
	content  *body
	// A macro takes a caller or further arguments only if its content names them.
	takesCaller, takesVarargs, takesKwargs bool
	// namesCaller also holds if caller is one of the parameters.
	namesCaller bool
}

// macro is a definition and the place where it was made.
type macro struct {
	*definition
	frame *frame
}

func (p *parser) macro(opener tag) (statement, *body) {
	defined := &definition{name: p.Variable()}
	p.noteAssigned(!p.Guarded)
	p.Expect("(")
	p.parameters(defined)
	p.macroBody(defined, opener, "endmacro")
	return func(f *frame) error {
		f.scope.Set(defined.name, &macro{defined, f.in(f.scope)})
		return nil
	}, defined.content
}

func (p *parser) callBlock(opener tag) (statement, *body) {
	defined := &definition{name: value.Str("caller")}
	if p.Accept("(") {
		p.parameters(defined)
	}
	call := p.Call()
	p.macroBody(defined, opener, "endcall")
	return func(f *frame) error {
		f.captured = nil
		result, err := call.With(f.scope, &macro{defined, f.in(f.scope)})
		if err != nil {
			return err
		}
		return f.print(opener.pos, result, false)
	}, defined.content
}

// maxParameters is far above any real macro, and keeps matching them by name cheap.
const maxParameters = 1000

func (p *parser) parameters(defined *definition) {
	p.Each(")", func() {
		name := p.Variable()
		var fallback expr.Expr
		switch count := len(defined.parameters); {
		case count == maxParameters:
			p.Failf("the macro has more than the limit of %d parameters", maxParameters)
		case slices.Contains(defined.parameters, name):
			p.Failf("the parameter '%s' is listed twice", name)
		case p.Accept("="):
			fallback = p.Expression()
		case count > 0 && defined.defaults[count-1] != nil:
			p.Failf("the parameter '%s' needs a default, as the one before it has one", name)
		}
		defined.parameters, defined.defaults = append(defined.parameters, name), append(defined.defaults, fallback)
	})
}

func (p *parser) macroBody(defined *definition, opener tag, end string) {
	before := p.Mentions
	defined.content, _ = p.scoped(place{inCapture: true}, opener, end)
	implicit := func(name value.Str) bool { return !slices.Contains(defined.parameters, value.Value(name)) }
	defined.namesCaller = p.Mentions.Caller > before.Caller
	defined.takesCaller = defined.namesCaller && implicit("caller")
	defined.takesVarargs = p.Mentions.Varargs > before.Varargs && implicit("varargs")
	defined.takesKwargs = p.Mentions.Kwargs > before.Kwargs && implicit("kwargs")
}

func (*macro) Type() string { return "Macro" }

func (m *macro) Repr() string { return "<Macro " + value.Repr(m.name) + ">" }

func (m *macro) Attr(name string) value.Value {
	switch name {
	case "name":
		return m.name
	case "arguments":
		return value.NewTuple(m.parameters...)
	case "caller":
		return value.Bool(m.namesCaller)
	case "catch_varargs":
		return value.Bool(m.takesVarargs)
	case "catch_kwargs":
		return value.Bool(m.takesKwargs)
	}
	return nil
}

func (m *macro) Call(args value.Args) (value.Value, error) { return m.CallIn(m.frame.scope, args) }

func (m *macro) CallIn(caller *expr.Scope, args value.Args) (value.Value, error) {
	scope := m.frame.scope.Child()
	omitted, err := m.bind(scope, args)
	if err != nil {
		return nil, err
	}
	return m.frame.invoke(caller, scope, func(f *frame) error {
		for _, i := range omitted {
			fallback, err := m.defaults[i](scope)
			if err != nil {
				return err
			}
			scope.Set(m.parameters[i], fallback)
		}
		return m.content.run(f)
	})
}

// invoke answers a call from caller with what run writes in scope.
func (f *frame) invoke(caller, scope *expr.Scope, run statement) (result value.Value, err error) {
	err = f.nested("called", caller.CallSite, func() error {
		result, err = f.captureValue(scope, caller.Escaping, run)
		return err
	})
	return result, err
}

// bind sets the parameters in scope, and returns those that are to get their defaults.
func (m *macro) bind(scope *expr.Scope, args value.Args) (omitted []int, err error) {
	keywords := args.Keywords
	if keywords != nil || m.takesKwargs {
		keywords = keywords.Copy()
	}
	for i, name := range m.parameters {
		var given value.Value
		if i < len(args.Positional) {
			given = args.Positional[i]
		} else {
			given = keywords.Delete(name)
			if given == nil {
				given = scope.Missing(func() error { return fmt.Errorf("%s is undefined: the call of %s does not give it", name, m.name) })
				if m.defaults[i] != nil {
					omitted = append(omitted, i)
				}
			}
		}
		scope.Set(name, given)
	}
	if m.takesCaller {
		caller := keywords.Delete(value.Str("caller"))
		if caller == nil {
			caller = scope.Undefined("there is no caller, as the macro was not used in a call block")
		}
		scope.Set(value.Str("caller"), caller)
	}
	return omitted, m.bindRest(scope, args.Positional[min(len(m.parameters), len(args.Positional)):], keywords)
}

func (m *macro) bindRest(scope *expr.Scope, positional []value.Value, keywords *value.Dict) error {
	switch {
	case m.takesVarargs:
		scope.Set(value.Str("varargs"), value.NewTuple(positional...))
	case len(positional) > 0:
		return fmt.Errorf("the macro %s takes at most %d arguments, but got %d", m.name, len(m.parameters), len(m.parameters)+len(positional))
	}
	if m.takesKwargs {
		scope.Set(value.Str("kwargs"), keywords)
		return nil
	}
	if keywords.Len() == 0 {
		return nil
	}
	extra := keywords.Entries()[0].Key
	if slices.Contains(m.parameters, extra) {
		return fmt.Errorf("the macro %s got the argument '%s' twice", m.name, extra)
	}
	return diag.Errorf(diag.Pos{}, "the macro %s has no argument %s", m.name, value.Repr(extra)).
		Suggest(value.Text(extra), slices.Values(value.Texts(m.parameters)))
}
