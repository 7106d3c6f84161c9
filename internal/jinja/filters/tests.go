package filters

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// Test returns the test of that name, or nil.
func Test(name string) expr.Test { return testTable()[name] }

// TestNames returns the names of all tests, sorted.
func TestNames() []string { return slices.Sorted(maps.Keys(testTable())) }

var testTable = sync.OnceValue(func() map[string]expr.Test {
	equal := relation("other", func(a, b value.Value) (bool, error) { return value.Equal(a, b), nil })
	unequal := relation("other", func(a, b value.Value) (bool, error) { return !value.Equal(a, b), nil })
	less, atMost, greater, atLeast := ordering(-1, -1), ordering(-1, 0), ordering(1, 1), ordering(0, 1)
	return map[string]expr.Test{
		"==": equal, "eq": equal, "equalto": equal,
		"!=": unequal, "ne": unequal,
		"<": less, "lt": less, "lessthan": less,
		"<=": atMost, "le": atMost,
		">": greater, "gt": greater, "greaterthan": greater,
		">=": atLeast, "ge": atLeast,

		"boolean":     property(is[value.Bool]),
		"callable":    property(func(v value.Value) bool { return is[value.Callable](v) || expr.IsUndefined(v) }),
		"defined":     property(func(v value.Value) bool { return !expr.IsUndefined(v) }),
		"divisibleby": relation("num", func(a, b value.Value) (bool, error) { return leaves(a, b, 0) }),
		"escaped":     property(is[expr.Markup]),
		"even":        parity(0),
		"false":       property(func(v value.Value) bool { return v == value.Bool(false) }),
		"filter":      known(expr.Runtime.HasFilter),
		"float":       property(is[value.Float]),
		"in":          relation("seq", func(a, b value.Value) (bool, error) { return builtin.Contains(b, a) }),
		"integer":     property(func(v value.Value) bool { return is[value.Int](v) || is[value.BigInt](v) }),
		"iterable":    property(isIterable),
		"lower":       strPredicate("islower"),
		"mapping":     property(is[*value.Dict]),
		"none":        property(value.IsNone),
		"number":      property(builtin.IsNumber),
		"odd":         parity(1),
		"sameas":      relation("other", func(a, b value.Value) (bool, error) { return a == b, nil }),
		"sequence":    property(isSequence),
		"string":      property(is[value.Str]),
		"test":        known(expr.Runtime.HasTest),
		"true":        property(func(v value.Value) bool { return v == value.Bool(true) }),
		"undefined":   property(expr.IsUndefined),
		"upper":       strPredicate("isupper"),
	}
})

func is[T value.Value](v value.Value) bool {
	_, ok := v.(T)
	return ok
}

// property makes a test that takes no arguments.
func property(holds func(value.Value) bool) expr.Test {
	return func(_ expr.Runtime, input value.Value, args value.Args) (bool, error) {
		_, err := args.Match(0)
		return holds(input), err
	}
}

// relation makes a test that takes one argument.
func relation(parameter string, holds func(input, other value.Value) (bool, error)) expr.Test {
	return func(_ expr.Runtime, input value.Value, args value.Args) (bool, error) {
		given, err := args.Match(1, parameter)
		if err != nil {
			return false, err
		}
		return holds(input, given[0])
	}
}

// ordering makes a test that passes when value.Compare gives from lowest to highest.
func ordering(lowest, highest int) expr.Test {
	return relation("other", func(a, b value.Value) (bool, error) {
		order, err := value.Compare(a, b)
		if errors.Is(err, value.ErrUnordered) {
			return false, nil
		}
		return order >= lowest && order <= highest, err
	})
}

func known(has func(expr.Runtime, string) bool) expr.Test {
	return func(rt expr.Runtime, input value.Value, args value.Args) (bool, error) {
		_, err := args.Match(0)
		return has(rt, value.Text(input)), err
	}
}

func strPredicate(name string) expr.Test {
	filter := strMethod(name)
	return func(rt expr.Runtime, input value.Value, args value.Args) (bool, error) {
		result, err := filter(rt, input, args)
		return value.Truth(result), err
	}
}

func parity(remainder value.Int) expr.Test {
	return func(_ expr.Runtime, input value.Value, args value.Args) (bool, error) {
		if _, err := args.Match(0); err != nil {
			return false, err
		}
		return leaves(input, value.Int(2), remainder)
	}
}

func leaves(dividend, divisor value.Value, remainder value.Int) (bool, error) {
	left, err := builtin.Binary(builtin.Mod, dividend, divisor)
	return value.Equal(left, remainder), err
}

func isIterable(v value.Value) bool { return is[value.Iterable](v) || isSequence(v) }

// isSequence reports whether Python would give v a length and items, as it does a dict too.
func isSequence(v value.Value) bool {
	switch v := v.(type) {
	case *builtin.View:
		return false
	case value.Str, value.Bytes, *value.List, *value.Tuple, *value.Dict, builtin.Sequence:
		return true
	case *expr.Undefined:
		return !v.Strict()
	}
	return false
}
