package builtin

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gosalt/internal/value"
)

func numberField(v value.Value, name string) value.Value {
	if !IsNumber(v) {
		return nil
	}
	_, isFloat := v.(value.Float)
	switch {
	case name == "real", name == "numerator" && !isFloat:
		number, _ := Positive(v)
		return number
	case name == "imag" && isFloat:
		return value.Float(0)
	case name == "imag":
		return value.Int(0)
	case name == "denominator" && !isFloat:
		return value.Int(1)
	}
	return nil
}

func intMethod(name string) method[value.Value] {
	switch name {
	case "bit_length":
		return func(v value.Value, args value.Args) (value.Value, error) {
			return constant(args, value.Int(asBig(v).BitLen()))
		}
	case "bit_count":
		return func(v value.Value, args value.Args) (value.Value, error) {
			return constant(args, value.Int(strings.Count(asBig(v).Text(2), "1")))
		}
	case "conjugate":
		return func(v value.Value, args value.Args) (value.Value, error) {
			return constant(args, numberField(v, "real"))
		}
	case "as_integer_ratio":
		return func(v value.Value, args value.Args) (value.Value, error) {
			return constant(args, value.NewTuple(numberField(v, "real"), value.Int(1)))
		}
	case "to_bytes":
		return intToBytes
	}
	return nil
}

func intToBytes(v value.Value, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "length", "byteorder", "signed")
	length, order, signed := p.Int(0, 1), p.Str(1, "big"), p.Bool(2, false)
	if length < 0 || order != "big" && order != "little" {
		p.Fail(errors.New("needs a length that is not negative, and the order 'big' or 'little'"))
	}
	p.Fail(checkBits(8, length))
	if p.Err != nil {
		return nil, p.Err
	}
	whole := asBig(v)
	wrapped := new(big.Int).Mod(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*length)))
	negative := signed && length > 0 && wrapped.Bit(8*length-1) == 1
	if whole.BitLen() > 8*length || negative != (whole.Sign() < 0) {
		return nil, fmt.Errorf("%s does not fit %d bytes", whole, length)
	}
	data := wrapped.FillBytes(make([]byte, length))
	if order == "little" {
		slices.Reverse(data)
	}
	return value.Bytes(data), nil
}

func floatMethod(name string) method[float64] {
	switch name {
	case "is_integer":
		return func(x float64, args value.Args) (value.Value, error) {
			return constant(args, value.Bool(math.Mod(x, 1) == 0))
		}
	case "conjugate":
		return func(x float64, args value.Args) (value.Value, error) { return constant(args, value.Float(x)) }
	case "hex":
		return func(x float64, args value.Args) (value.Value, error) { return constant(args, value.Str(floatHex(x))) }
	case "as_integer_ratio":
		return func(x float64, args value.Args) (value.Value, error) {
			ratio := new(big.Rat).SetFloat64(x)
			if ratio == nil {
				return nil, notFinite(x)
			}
			return constant(args, value.NewTuple(value.NewBigInt(ratio.Num()), value.NewBigInt(ratio.Denom())))
		}
	}
	return nil
}

func floatHex(x float64) string {
	digits := 13
	if x == 0 {
		digits = 1
	}
	mantissa, exponent, finite := strings.Cut(strconv.FormatFloat(x, 'x', digits, 64), "p")
	if !finite {
		return value.FormatFloat(x)
	}
	power, _ := strconv.Atoi(exponent)
	return fmt.Sprintf("%sp%+d", mantissa, power)
}

func notFinite(x float64) error {
	return fmt.Errorf("cannot convert %s to an integer", value.FormatFloat(x))
}

// ToInt is Python's int(v), and int(v, base) if v is text.
func ToInt(v value.Value, base int) (value.Value, error) {
	switch v := Plain(v).(type) {
	case value.Str:
		return parseInt(string(v), base)
	case value.Bytes:
		return parseInt(string(v), base)
	case value.Float:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return nil, notFinite(float64(v))
		}
		whole, _ := big.NewFloat(float64(v)).Int(nil)
		return value.NewBigInt(whole), nil
	case value.Bool, value.Int, value.BigInt:
		return Positive(v)
	}
	return nil, fmt.Errorf("cannot convert '%s' to an integer", typeOf(v))
}

func parseInt(text string, base int) (value.Value, error) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && base == 10 {
		return value.Int(whole), nil
	}
	sign, digits := cutSign(normalizeNumber(text))
	for _, radix := range [...]int{2, 8, 16} {
		if rest, ok := strings.CutPrefix(digits, basePrefix(radix)); ok && (base == 0 || base == radix) {
			digits, base = strings.TrimPrefix(rest, "_"), radix
		}
	}
	if base == 0 && (!strings.HasPrefix(digits, "0") || strings.Trim(digits, "0_") == "") {
		base = 10
	}
	digits, ok := dropUnderscores(digits, IsAlphanumeric)
	if ok && base >= 2 && base <= 36 && len(digits) <= MaxIntBits/4 && consistsOf(digits, IsAlphanumeric) {
		if whole, ok := new(big.Int).SetString(sign+digits, base); ok {
			return value.NewBigInt(whole), nil
		}
	}
	return nil, fmt.Errorf("%.80q is not an integer", text)
}

// ToFloat is Python's float(v).
func ToFloat(v value.Value) (float64, error) {
	if IsNumber(v) {
		return numberToFloat(v)
	}
	if data, ok := v.(value.Bytes); ok {
		v = value.Str(data)
	}
	text, ok := Plain(v).(value.Str)
	if !ok {
		return 0, fmt.Errorf("cannot convert '%s' to a float", typeOf(v))
	}
	digits, ok := dropUnderscores(normalizeNumber(string(text)), unicode.IsDigit)
	if _, word := cutSign(digits); word == "nan" {
		return math.NaN(), nil
	}
	number, err := strconv.ParseFloat(digits, 64)
	if !ok || errors.Is(err, strconv.ErrSyntax) || strings.Contains(digits, "x") {
		return 0, fmt.Errorf("%.80q is not a number", text)
	}
	return number, nil
}

// normalizeNumber trims text, lowers its letters, and replaces the digits of other scripts.
func normalizeNumber(text string) string {
	return strings.Map(func(char rune) rune {
		if char <= unicode.MaxASCII || !unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		zero := char
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (char-zero)%10
	}, strings.TrimSpace(text))
}

// dropUnderscores also reports whether each of them stood between two digits.
func dropUnderscores(text string, isDigit func(rune) bool) (string, bool) {
	for i, char := range text {
		if char == '_' && (i == 0 || i == len(text)-1 || !isDigit(rune(text[i-1])) || !isDigit(rune(text[i+1]))) {
			return "", false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

// Round is Python's round(v, digits): to the nearest, and from a tie to the even digit.
func Round(v value.Value, digits int) (value.Value, error) {
	if whole := asBig(v); whole != nil {
		return value.NewBigInt(roundExactly(new(big.Rat).SetInt(whole), min(max(digits, -whole.BitLen()-1), 0)).Num()), nil
	}
	number, ok := v.(value.Float)
	if !ok {
		return nil, fmt.Errorf("cannot round '%s'", typeOf(v))
	}
	exact := new(big.Rat).SetFloat64(float64(number))
	if exact == nil {
		return number, nil
	}
	const floatDigits = 400 // no float has a significant digit further from the point
	rounded, _ := roundExactly(exact, min(max(digits, -floatDigits), floatDigits)).Float64()
	return value.Float(math.Copysign(rounded, float64(number))), nil
}

func roundExactly(number *big.Rat, digits int) *big.Rat {
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(digits, -digits))), nil))
	if digits < 0 {
		scale.Inv(scale)
	}
	number.Mul(number, scale)
	whole, remainder := floorDivide(number.Num(), number.Denom())
	if half := remainder.Lsh(remainder, 1).Cmp(number.Denom()); half > 0 || half == 0 && whole.Bit(0) == 1 {
		whole.Add(whole, big.NewInt(1))
	}
	return number.Quo(number.SetInt(whole), scale)
}
