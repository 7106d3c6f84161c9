package builtin

import (
	"errors"
	"math"
	"math/big"

	"gosalt/internal/value"
)

var (
	errZeroDivision = errors.New("division by zero")
	errFloatRange   = errors.New("the number is too large for a float")
)

// IsNumber reports whether v is a bool, an int or a float.
func IsNumber(v value.Value) bool {
	switch v.(type) {
	case value.Bool, value.Int, value.BigInt, value.Float:
		return true
	}
	return false
}

// asBig returns a bool or an int, which must not be changed, and nil for anything else.
func asBig(v value.Value) *big.Int {
	if whole, ok := v.(value.BigInt); ok {
		return whole.Int
	}
	if whole, ok := value.AsInt(v); ok {
		return big.NewInt(whole)
	}
	return nil
}

// asIndex returns an integer clamped far beyond any length, so that sums of a few cannot overflow.
func asIndex(v value.Value) (int, bool) {
	const far = math.MaxInt / 4
	if whole, ok := v.(value.BigInt); ok {
		return whole.Sign() * far, true
	}
	whole, ok := value.AsInt(v)
	return int(min(max(whole, -far), far)), ok
}

// smallArithmetic answers the common cases that cannot overflow.
func smallArithmetic(op Op, x, y int64) (int64, bool) {
	switch op {
	case Add:
		return x + y, (x+y > x) == (y > 0)
	case Sub:
		return x - y, (x-y < x) == (y > 0)
	case Mul:
		return x * y, min(x, y) > math.MinInt32 && max(x, y) < math.MaxInt32
	case FloorDiv:
		return x / max(y, 1), x >= 0 && y > 0
	case Mod:
		return x % max(y, 1), x >= 0 && y > 0
	default:
		return 0, false
	}
}

func arithmetic(op Op, a, b value.Value) (value.Value, error) {
	if (op == Div || op == FloorDiv || op == Mod) && !value.Truth(b) {
		return nil, errZeroDivision
	}
	if x, y := asBig(a), asBig(b); x != nil && y != nil && (op != Pow || y.Sign() >= 0) {
		return intArithmetic(op, x, y)
	}
	x, errX := numberToFloat(a)
	y, errY := numberToFloat(b)
	if errX != nil || errY != nil {
		return nil, errFloatRange
	}
	return floatArithmetic(op, x, y)
}

func numberToFloat(v value.Value) (float64, error) {
	number, _ := value.AsFloat(v)
	if _, isInt := v.(value.BigInt); isInt && math.IsInf(number, 0) {
		return 0, errFloatRange
	}
	return number, nil
}

func intArithmetic(op Op, x, y *big.Int) (value.Value, error) {
	result := new(big.Int)
	switch op {
	case Add:
		result.Add(x, y)
	case Sub:
		result.Sub(x, y)
	case Mul:
		result.Mul(x, y)
	case Div:
		quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
		if math.IsInf(quotient, 0) {
			return nil, errFloatRange
		}
		if x.Sign() == 0 {
			quotient = math.Copysign(0, float64(y.Sign()))
		}
		return value.Float(quotient), nil
	case FloorDiv:
		result, _ = floorDivide(x, y)
	case Mod:
		_, result = floorDivide(x, y)
	case Pow:
		exponent, _ := asIndex(value.NewBigInt(y))
		if err := checkBits(x.BitLen()-1, exponent); err != nil {
			return nil, err
		}
		result.Exp(x, y, nil)
	}
	if err := checkBits(result.BitLen(), 1); err != nil {
		return nil, err
	}
	return value.NewBigInt(result), nil
}

// floorDivide rounds down, so that the remainder has the sign of y.
func floorDivide(x, y *big.Int) (quotient, remainder *big.Int) {
	quotient, remainder = new(big.Int).QuoRem(x, y, new(big.Int))
	if remainder.Sign()*y.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, y)
	}
	return quotient, remainder
}

func floatArithmetic(op Op, x, y float64) (value.Value, error) {
	switch op {
	case Add:
		return value.Float(x + y), nil
	case Sub:
		return value.Float(x - y), nil
	case Mul:
		return value.Float(x * y), nil
	case Div:
		return value.Float(x / y), nil
	case FloorDiv:
		return value.Float(floatFloorDivide(x, y)), nil
	case Mod:
		return value.Float(floatModulo(x, y)), nil
	default:
		return floatPower(x, y)
	}
}

// floatFloorDivide goes by the exact remainder, as x/y may round up to a whole number: 1 // 0.1 is 9.
func floatFloorDivide(x, y float64) float64 {
	remainder := math.Mod(x, y)
	quotient := (x - remainder) / y
	if remainder != 0 && (remainder < 0) != (y < 0) {
		quotient--
	}
	whole := math.Floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return math.Copysign(whole, x/y)
}

func floatModulo(x, y float64) float64 {
	remainder := math.Mod(x, y)
	if remainder != 0 && (remainder < 0) != (y < 0) {
		remainder += y
	}
	return math.Copysign(remainder, y)
}

func floatPower(x, y float64) (value.Value, error) {
	result := math.Pow(x, y)
	switch {
	case math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(x) || math.IsNaN(y):
	case x == 0 && y < 0:
		return nil, errZeroDivision
	case math.IsNaN(result):
		return nil, errors.New("the result would be a complex number, which is not supported")
	case math.IsInf(result, 0):
		return nil, errFloatRange
	case x != 0 && y == math.Trunc(y) && math.Abs(y) <= 1024:
		result = exactPower(x, int(y))
	}
	return value.Float(result), nil
}

// exactPower rounds once, as C's pow does; with math.Pow, 1.1 ** 10 prints other last digits.
func exactPower(x float64, exponent int) float64 {
	power, base := big.NewFloat(1).SetPrec(192), big.NewFloat(x)
	for range exponent {
		power.Mul(power, base)
	}
	for range -exponent {
		power.Quo(power, base)
	}
	result, _ := power.Float64()
	return result
}
