package expr

import (
	"fmt"
	"iter"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Target is the compiled left side of an assignment.
type Target func(*Scope, value.Value) error

// Namespace is what namespace() makes: the one value whose attributes a template can assign.
type Namespace struct {
	Attributes *value.Dict
}

func (*Namespace) Type() string { return "Namespace" }

func (n *Namespace) Attr(name string) value.Value { return n.Attributes.Field(name) }

func (n *Namespace) Names() iter.Seq[string] { return n.Attributes.Names() }

func (n *Namespace) Repr() string {
	if checkPrintable(n.Attributes) != nil {
		return "<Namespace {...}>"
	}
	return "<Namespace " + value.Repr(n.Attributes) + ">"
}

// Variable reads a name that may be assigned, in the form that Scope.Set takes.
func (p *Parser) Variable() value.Value {
	if keyword(p.peek().text) != nil {
		p.Failf("cannot assign to %s", p.peek().text)
	}
	name := value.Value(value.Str(p.Name()))
	if !p.At(".") {
		p.Assigned = append(p.Assigned, name)
	}
	return name
}

// Target reads a variable, an attribute of a namespace, or several of them to unpack into.
func (p *Parser) Target() Target {
	defer p.Ascend(p.Descend())
	pos, first := p.Pos(), p.singleTarget()
	if !p.At(",") {
		return first
	}
	targets := []Target{first}
	for p.Accept(",") && !p.AtEnd() && !p.At(")") && !p.At("in") {
		targets = append(targets, p.singleTarget())
	}
	return func(s *Scope, whole value.Value) error {
		items, err := value.Items(whole)
		if err == nil && len(items) != len(targets) {
			err = fmt.Errorf("cannot unpack %d values into %d variables", len(items), len(targets))
		}
		for i := 0; err == nil && i < len(targets); i++ {
			err = targets[i](s, items[i])
		}
		return s.Check(pos, err)
	}
}

func (p *Parser) singleTarget() Target {
	if p.Accept("(") {
		inner := p.Target()
		p.Expect(")")
		return inner
	}
	pos, name := p.Pos(), p.Variable()
	if !p.Accept(".") {
		return func(s *Scope, item value.Value) error {
			s.Set(name, item)
			return nil
		}
	}
	attribute := value.Value(value.Str(p.Name()))
	return func(s *Scope, item value.Value) error {
		namespace, ok := s.Lookup(value.Text(name)).(*Namespace)
		if !ok {
			return diag.Errorf(pos, "cannot assign to %s.%s, as %[1]s is not a namespace", name, attribute).
				Note(fmt.Sprintf("for a dict, write {%% do %s.update({'%s': ...}) %%}", name, attribute))
		}
		namespace.Attributes.Set(attribute, item)
		return nil
	}
}
