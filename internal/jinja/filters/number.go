package filters

import (
	"errors"
	"fmt"
	"math"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func abs(input value.Value) (value.Value, error) {
	number, ok := value.AsFloat(input)
	switch {
	case !ok:
		return nil, fmt.Errorf("needs a number, not '%s'", input.Type())
	case math.Signbit(number):
		return builtin.Negate(input)
	}
	return builtin.Positive(input)
}

func toInt(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "default", "base")
	if undefined, ok := input.(*expr.Undefined); ok {
		return nil, undefined.Explain()
	}
	if whole, err := builtin.ToInt(input, p.Int(1, 10)); err == nil {
		return p.Return(whole)
	}
	if number, err := builtin.ToFloat(input); err == nil {
		if whole, err := builtin.ToInt(value.Float(number), 10); err == nil {
			return p.Return(whole)
		}
	}
	return p.Return(p.Value(0, value.Int(0)))
}

func toFloat(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "default")
	if undefined, ok := input.(*expr.Undefined); ok {
		return nil, undefined.Explain()
	}
	number, err := builtin.ToFloat(input)
	if err != nil && !builtin.IsNumber(input) {
		return p.Return(p.Value(0, value.Float(0)))
	}
	p.Fail(err)
	return p.Return(value.Float(number))
}

func round(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "precision", "method")
	digits, method := p.Int(0, 0), p.Str(1, "common")
	if !builtin.IsNumber(input) {
		p.Fail(fmt.Errorf("needs a number, not '%s'", input.Type()))
	}
	switch {
	case p.Err != nil:
		return nil, p.Err
	case method == "ceil":
		return roundBy(math.Ceil, input, digits)
	case method == "floor":
		return roundBy(math.Floor, input, digits)
	case method != "common":
		return nil, errors.New("the method must be common, ceil or floor")
	}
	rounded, err := builtin.Round(input, digits)
	if err == nil && p.Value(0, nil) == value.None {
		return builtin.ToInt(rounded, 10)
	}
	return rounded, err
}

func roundBy(direction func(float64) float64, number value.Value, digits int) (value.Value, error) {
	scale, err := builtin.Binary(builtin.Pow, value.Int(10), value.Int(digits))
	if err == nil {
		number, err = builtin.Binary(builtin.Mul, number, scale)
	}
	if scaled, ok := number.(value.Float); ok && err == nil {
		number, err = builtin.ToInt(value.Float(direction(float64(scaled))), 10)
	}
	if err != nil {
		return nil, err
	}
	return builtin.Binary(builtin.Div, number, scale)
}

func fileSizeFormat(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "binary")
	size, err := builtin.ToFloat(input)
	p.Fail(err)
	base, prefixes, unit := 1000.0, "kMGTPEZY", "B"
	if p.Bool(0, false) {
		base, prefixes, unit = 1024, "KMGTPEZY", "iB"
	}
	if size == 1 {
		return p.Return(value.Str("1 Byte"))
	}
	if size < base {
		whole, err := builtin.ToInt(value.Float(size), 10)
		p.Fail(err)
		return p.Return(value.Str(value.Text(whole) + " Bytes"))
	}
	i, scale := 0, base
	for ; size >= scale*base && i < len(prefixes)-1; i++ {
		scale *= base
	}
	return p.Return(value.Str(fmt.Sprintf("%.1f %c%s", size/scale, prefixes[i], unit)))
}
