package expr

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// Operand reads an expression up to any inline if.
func (p *Parser) Operand() Expr { return p.logical("or", p.conjunction) }

func (p *Parser) conjunction() Expr { return p.logical("and", p.negation) }

// logical gives the operand that decides, as Python does, and not a bool.
func (p *Parser) logical(word string, operand func() Expr) Expr {
	defer p.Ascend(p.depth)
	result, decisive := operand(), word == "or"
	for pos := p.Pos(); p.Accept(word); pos = p.Pos() {
		p.Descend()
		left, right := result, operand()
		result = func(s *Scope) (value.Value, error) {
			first, err := left(s)
			if err != nil {
				return nil, err
			}
			if truth, err := s.Truth(pos, first); err != nil || truth == decisive {
				return first, err
			}
			return right(s)
		}
	}
	return result
}

func (p *Parser) negation() Expr {
	if !p.Accept("not") {
		return p.comparison()
	}
	defer p.Ascend(p.Descend())
	return negated(p.Pos(), p.negation())
}

func negated(pos diag.Pos, operand Expr) Expr {
	holds := Condition(pos, operand)
	return func(s *Scope) (value.Value, error) {
		truth, err := holds(s)
		return value.Bool(!truth), err
	}
}

func (p *Parser) comparator() string {
	switch operator := p.peek().text; operator {
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return p.take().text
	}
	if p.Accept("not", "in") {
		return "not in"
	}
	return ""
}

func (p *Parser) comparison() Expr {
	type link struct {
		operator string
		right    Expr
	}
	first := p.sum()
	pos := p.Pos()
	var chain []link
	for operator := p.comparator(); operator != ""; operator = p.comparator() {
		chain = append(chain, link{operator, p.sum()})
	}
	if chain == nil {
		return first
	}
	return func(s *Scope) (value.Value, error) {
		left, err := first(s)
		if err != nil {
			return nil, err
		}
		for _, next := range chain {
			right, err := next.right(s)
			if err != nil {
				return nil, err
			}
			holds, err := compare(next.operator, Plain(left), Plain(right))
			if err != nil {
				err = cmp.Or(firstUndefined(false, left, right), err)
			} else if list, ok := right.(*value.List); ok && strings.HasSuffix(next.operator, "in") {
				err = s.Spend(list.Len() / itemsPerStep)
			}
			err = s.Check(pos, err)
			if err != nil || !holds {
				return value.Bool(false), err
			}
			left = right
		}
		return value.Bool(true), nil
	}
}

// Container is a value that answers `in` without listing its items.
type Container interface {
	Has(item value.Value) bool
}

func compare(operator string, left, right value.Value) (bool, error) {
	switch operator {
	case "==", "!=":
		return value.Equal(left, right) == (operator == "=="), nil
	case "in", "not in":
		if _, hashed := right.(*value.Dict); hashed {
			if err := firstUndefined(true, left); err != nil {
				return false, err
			}
		}
		if container, ok := right.(Container); ok && value.Hashable(left) {
			return container.Has(left) == (operator == "in"), nil
		}
		found, err := builtin.Contains(right, left)
		return found == (operator == "in"), err
	}
	order, err := value.Compare(left, right)
	if err != nil || isNaN(left) || isNaN(right) {
		return false, err
	}
	switch {
	case order < 0:
		return operator[0] == '<', nil
	case order > 0:
		return operator[0] == '>', nil
	}
	return strings.HasSuffix(operator, "="), nil
}

func isNaN(v value.Value) bool {
	number, ok := v.(value.Float)
	return ok && math.IsNaN(float64(number))
}

func (p *Parser) sum() Expr { return p.arithmetic(p.concatenation, builtin.Add, builtin.Sub) }

func (p *Parser) product() Expr {
	return p.arithmetic(p.power, builtin.Mul, builtin.Div, builtin.FloorDiv, builtin.Mod)
}

// power groups to the left, unlike Python's.
func (p *Parser) power() Expr { return p.arithmetic(p.filtered, builtin.Pow) }

func (p *Parser) arithmetic(operand func() Expr, operators ...builtin.Op) Expr {
	defer p.Ascend(p.depth)
	result := operand()
	for p.peek().kind == operatorToken {
		pos := p.Pos()
		i := slices.IndexFunc(operators, func(operator builtin.Op) bool { return p.Accept(operator.String()) })
		if i < 0 {
			break
		}
		p.Descend()
		result = binary(pos, operators[i], result, operand())
	}
	return result
}

func binary(pos diag.Pos, operator builtin.Op, left, right Expr) Expr {
	return func(s *Scope) (value.Value, error) {
		a, err := left(s)
		if err != nil {
			return nil, err
		}
		b, err := right(s)
		if err != nil {
			return nil, err
		}
		result, err := builtin.Binary(operator, a, b)
		if err != nil {
			return nil, s.Check(pos, cmp.Or(firstUndefined(false, a, b), err))
		}
		return result, s.Check(pos, s.spendOn(result))
	}
}

func (p *Parser) concatenation() Expr {
	first := p.product()
	if !p.At("~") {
		return first
	}
	pos, parts := p.Pos(), []Expr{first}
	for p.Accept("~") {
		parts = append(parts, p.product())
	}
	return func(s *Scope) (value.Value, error) {
		operands, err := evaluate(s, parts)
		if err != nil {
			return nil, err
		}
		joined, err := s.concatenate(operands)
		return joined, s.Check(pos, err)
	}
}

func (s *Scope) concatenate(operands []value.Value) (value.Value, error) {
	escaping := s.Escaping && slices.ContainsFunc(operands, isMarkup)
	texts, size := make([]string, 0, 4), 0
	for _, operand := range operands {
		if err := checkPrintable(operand); err != nil {
			return nil, err
		}
		if escaping {
			operand = Escape(operand)
		}
		text := value.TypedText(operand)
		texts, size = append(texts, text), size+len(text)
		if size > MaxText {
			return nil, ErrTooLong
		}
	}
	if escaping {
		return Markup(strings.Join(texts, "")), s.SpendText(size)
	}
	return value.Str(strings.Join(texts, "")), s.SpendText(size)
}

// signed binds tighter than a filter: -3|abs is 3.
func (p *Parser) signed() Expr {
	if !p.At("-") && !p.At("+") {
		return p.postfix(p.peek().offset, p.primary())
	}
	defer p.Ascend(p.Descend())
	pos, sign := p.Pos(), builtin.Negate
	if p.take().text == "+" {
		sign = builtin.Positive
	}
	operand := p.signed()
	return func(s *Scope) (value.Value, error) {
		number, err := operand(s)
		if err != nil {
			return nil, err
		}
		result, err := sign(number)
		return result, s.Check(pos, cmp.Or(firstUndefined(false, number), err))
	}
}
