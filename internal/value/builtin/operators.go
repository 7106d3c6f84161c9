// Package builtin gives values the operators, methods and attributes that Python's own types have.
package builtin

import (
	"fmt"
	"math/big"
	"slices"

	"gosalt/internal/value"
)

// Op is an arithmetic operator.
type Op byte

// The operators + - * / // % and **.
const (
	Add Op = iota
	Sub
	Mul
	Div
	FloorDiv
	Mod
	Pow
)

// String returns the operator as it is written.
func (op Op) String() string { return [...]string{"+", "-", "*", "/", "//", "%", "**"}[op] }

// Binary is Python's `a op b`.
func Binary(op Op, a, b value.Value) (value.Value, error) {
	if x, ok := value.AsInt(a); ok {
		if y, ok := value.AsInt(b); ok {
			if result, ok := smallArithmetic(op, x, y); ok {
				return value.Int(result), nil
			}
		}
	}
	if IsNumber(a) && IsNumber(b) {
		return arithmetic(op, a, b)
	}
	result, err := containerOperation(op, a, b)
	if result == nil && err == nil && (op == Add || op == Sub) {
		result, err = shiftTime(op, a, b)
	}
	if result == nil && err == nil {
		err = fmt.Errorf("unsupported operand types for %s: '%s' and '%s'", op, typeOf(a), typeOf(b))
	}
	return result, err
}

// containerOperation returns nil if the operator does not apply.
func containerOperation(op Op, a, b value.Value) (value.Value, error) {
	switch op {
	case Add:
		return concatenate(a, b)
	case Sub:
		if isSetLike(a) && isSetLike(b) || isSetView(a) || isSetView(b) {
			return subtractSets(a, b)
		}
	case Mul:
		if count, ok := asIndex(b); ok {
			return repeat(a, max(count, 0))
		}
		if count, ok := asIndex(a); ok {
			return repeat(b, max(count, 0))
		}
	case Mod:
		switch format := a.(type) {
		case value.Str:
			return TextResult(percent(string(format), b, false))
		case Markup:
			text, err := percent(string(format), b, true)
			return Markup(text), err
		case value.Bytes:
			text, err := percent(string(widen(format).(value.Str)), widen(b), false)
			return narrow(value.Str(text)), err
		}
	default:
	}
	return nil, nil
}

func concatenate(a, b value.Value) (value.Value, error) {
	switch a := a.(type) {
	case value.Str:
		switch b := b.(type) {
		case value.Str:
			return concatenateText(a, b)
		case Markup:
			return concatenateText(Escape(a), b)
		}
	case Markup:
		if _, ok := Plain(b).(value.Str); ok {
			return concatenateText(a, Escape(b))
		}
	case value.Bytes:
		if b, ok := b.(value.Bytes); ok {
			return concatenateText(a, b)
		}
	case *value.List:
		if b, ok := b.(*value.List); ok {
			return concatenateItems(a, a.Items, b.Items)
		}
		// Python 2's keys() and values() were lists.
		if b, ok := b.(*View); ok {
			return concatenateItems(a, a.Items, b.items())
		}
	case *View:
		return concatenate(value.NewList(a.items()...), b)
	case *value.Tuple:
		if b, ok := b.(*value.Tuple); ok {
			return concatenateItems(a, a.Items, b.Items)
		}
	}
	return nil, nil
}

func concatenateText[T interface {
	~string
	value.Value
}](a, b T) (value.Value, error) {
	if err := CheckText(len(a)+len(b), 1); err != nil {
		return nil, err
	}
	return a + b, nil
}

func concatenateItems(model value.Value, a, b []value.Value) (value.Value, error) {
	if err := CheckItems(len(a)+len(b), 1); err != nil {
		return nil, err
	}
	return sequenceLike(model, slices.Concat(a, b)), nil
}

func repeat(v value.Value, count int) (value.Value, error) {
	switch v := v.(type) {
	case value.Str:
		return TextResult(Repeat(string(v), count))
	case Markup:
		text, err := Repeat(string(v), count)
		return Markup(text), err
	case value.Bytes:
		text, err := Repeat(string(v), count)
		return value.Bytes(text), err
	case *value.List, *value.Tuple:
		items, _ := value.Items(v)
		if err := CheckItems(len(items), count); err != nil {
			return nil, err
		}
		return sequenceLike(v, slices.Repeat(items, count)), nil
	}
	return nil, nil
}

// Negate is Python's -v.
func Negate(v value.Value) (value.Value, error) {
	if number, ok := v.(value.Float); ok {
		return -number, nil
	}
	if whole := asBig(v); whole != nil {
		return value.NewBigInt(new(big.Int).Neg(whole)), nil
	}
	return nil, fmt.Errorf("bad operand type for unary -: '%s'", typeOf(v))
}

// Positive is Python's +v.
func Positive(v value.Value) (value.Value, error) {
	if number, ok := value.AsInt(v); ok {
		return value.Int(number), nil
	}
	if IsNumber(v) {
		return v, nil
	}
	return nil, fmt.Errorf("bad operand type for unary +: '%s'", typeOf(v))
}
