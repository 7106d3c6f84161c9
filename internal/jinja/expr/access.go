package expr

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// Members is a value whose attributes or items can be listed, for suggestions.
type Members interface {
	Names() iter.Seq[string]
}

// Lacking is a value that has its own words for a member that it does not have.
type Lacking interface {
	Lacks(name string) error
}

// path is an access as it was written, such as pillar.app[key], for messages.
type path struct{ whole, owner string }

// postfix reads the attributes, items and calls that follow an operand, which starts at offset.
func (p *Parser) postfix(offset int, operand Expr) Expr {
	defer p.Ascend(p.depth)
	for p.At(".") || p.At("[") || p.At("(") {
		p.Descend()
		switch pos, owner := p.Pos(), p.since(offset); {
		case p.At("("):
			operand = p.call(owner, operand).run
		case p.Accept("["):
			operand = p.subscript(pos, offset, owner, operand)
		case p.ahead(1).kind == intToken:
			p.take()
			key := constant(p.number())
			operand = item(pos, path{p.since(offset), owner}, operand, key)
		default:
			p.take()
			name := p.Name()
			operand = attribute(pos, path{p.since(offset), owner}, operand, name)
		}
	}
	return operand
}

func attribute(pos diag.Pos, written path, operand Expr, name string) Expr {
	return func(s *Scope) (value.Value, error) {
		owner, err := operand(s)
		if err != nil {
			return nil, err
		}
		found, err := s.attr(written, owner, name)
		if s.Reader != nil {
			found = s.Reader.note(pos, owner, value.Str(name), found)
		}
		return found, s.Check(pos, err)
	}
}

func item(pos diag.Pos, written path, operand, index Expr) Expr {
	return func(s *Scope) (value.Value, error) {
		owner, err := operand(s)
		if err != nil {
			return nil, err
		}
		key, err := index(s)
		if err != nil {
			return nil, err
		}
		found, err := s.item(written, owner, key)
		if s.Reader != nil {
			found = s.Reader.note(pos, owner, Plain(key), found)
		}
		return found, s.Check(pos, err)
	}
}

func (p *Parser) subscript(pos diag.Pos, offset int, owner string, operand Expr) Expr {
	bound := func() Expr {
		if p.At(":") || p.At("]") {
			return constant(value.None)
		}
		return p.Expression()
	}
	if p.At("]") {
		p.failExpected("a key or an index")
	}
	first := bound()
	if p.Accept(":") {
		stop, step := bound(), constant(value.None)
		if p.Accept(":") {
			step = bound()
		}
		p.Expect("]")
		if isScalarLiteral(owner) {
			return unsliceable(owner)
		}
		return slice(pos, []Expr{operand, first, stop, step})
	}
	keys := []Expr{first}
	for p.Accept(",") {
		keys = append(keys, p.Expression())
	}
	p.Expect("]")
	if len(keys) > 1 {
		first = tupleOf(keys)
	}
	return item(pos, path{p.since(offset), owner}, operand, first)
}

// isScalarLiteral reports whether written is none, a boolean or a number.
func isScalarLiteral(written string) bool {
	switch written = strings.Trim(written, "() "); written {
	case "none", "None", "true", "True", "false", "False":
		return true
	}
	return written != "" && strings.Trim(written, "0123456789.") == ""
}

// unsliceable is a slice of such a constant. Jinja works that out beforehand, and finds it undefined where a
// slice of a variable would fail.
func unsliceable(written string) Expr {
	return func(s *Scope) (value.Value, error) {
		return s.Missing(func() error { return fmt.Errorf("%s cannot be sliced", written) }), nil
	}
}

// slice takes the operand, the start, the stop and the step.
func slice(pos diag.Pos, parts []Expr) Expr {
	return func(s *Scope) (value.Value, error) {
		given, err := evaluate(s, parts)
		if err != nil {
			return nil, err
		}
		result, err := builtin.Slice(given[0], given[1], given[2], given[3])
		if err != nil {
			return nil, s.Check(pos, cmp.Or(firstUndefined(false, given...), err))
		}
		return result, s.Check(pos, s.spendOn(result))
	}
}

func (m *Machine) Attr(owner value.Value, name string) (value.Value, error) {
	return m.attr(path{}, owner, name)
}

func (m *Machine) Item(owner, key value.Value) (value.Value, error) {
	return m.item(path{}, owner, key)
}

func (m *Machine) attr(written path, owner value.Value, name string) (value.Value, error) {
	if undefined, ok := owner.(*Undefined); ok {
		return nil, undefined.Explain()
	}
	found := builtin.Attr(owner, name)
	switch owner := owner.(type) {
	case *value.Dict:
		if found == nil {
			found = owner.Field(name)
		}
	case Markup:
		found = markupAttr(owner, name)
	case value.HasAttrs:
		found = cmp.Or(owner.Attr(name), found)
	}
	if found != nil {
		return found, nil
	}
	return m.Missing(func() error { return explainMissing(written, owner, value.Str(name)) }), nil
}

func (m *Machine) item(written path, owner, key value.Value) (value.Value, error) {
	if undefined, ok := owner.(*Undefined); ok {
		return nil, undefined.Explain()
	}
	if err := firstUndefined(true, key); err != nil {
		return nil, err
	}
	key = Plain(key)
	if found := builtin.Index(owner, key); found != nil {
		return found, nil
	}
	if name, ok := key.(value.Str); ok {
		return m.attr(written, owner, string(name))
	}
	return m.Missing(func() error { return explainMissing(written, owner, key) }), nil
}

func explainMissing(written path, owner, key value.Value) error {
	cause := lack(oneLine(cmp.Or(written.owner, "the "+owner.Type())), owner, key)
	if written.whole != "" {
		cause = fmt.Errorf("%s is undefined: %w", oneLine(written.whole), cause)
	}
	fault := &diag.Error{Cause: cause}
	if members, ok := owner.(Members); ok {
		return suggestMember(fault, members, value.Text(key))
	}
	return fault.Suggest(value.Text(key), builtin.AttrNames(owner))
}

func lack(name string, owner, key value.Value) error {
	switch owner := owner.(type) {
	case Lacking:
		return owner.Lacks(value.Text(key))
	case *value.Dict:
		return fmt.Errorf("%s has no key %s", name, value.Repr(key))
	case value.NoneType:
		return errors.New(name + " is None")
	case value.Sized:
		if _, ok := key.(value.Int); ok {
			return fmt.Errorf("%s has no item %s, as its length is %d", name, value.Repr(key), owner.Len())
		}
	}
	return fmt.Errorf("a value of type %s has no attribute %s", owner.Type(), value.Repr(key))
}

func suggestMember(fault *diag.Error, members Members, name string) error {
	fault = fault.Suggest(name, members.Names())
	dict, _ := members.(*value.Dict)
	if pos := dict.Entry(value.Str(fault.Nearest)).Pos; fault.Nearest != "" && pos.Known() {
		fault.Notes = []string{"did you mean " + fault.Nearest + " (" + pos.String() + ")?"}
	}
	return fault
}

// oneLine fits an expression, which may be a literal of many lines, into a message.
func oneLine(written string) string {
	const kept = 60
	chars := []rune(strings.Join(strings.Fields(written), " "))
	if len(chars) > 2*kept {
		return string(chars[:kept]) + " ... " + string(chars[len(chars)-kept:])
	}
	return string(chars)
}
