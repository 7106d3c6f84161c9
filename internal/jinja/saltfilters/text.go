package saltfilters

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"path"
	"strings"
	"time"
	"unicode"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func textFilters() table {
	return table{
		"skip":                unary(func(value.Value) (value.Value, error) { return value.Str(""), nil }),
		"quote":               define(quote, "txt", ""),
		"to_bool":             unary(toBool),
		"to_num":              unary(toNumber),
		"str_to_num":          unary(toNumber),
		"to_bytes":            define(toBytes, "s", "encoding errors"),
		"is_hex":              unary(isHex),
		"contains_whitespace": define(containsWhitespace, "text", ""),
		"human_to_bytes":      define(humanToBytes, "size", "default_unit handle_metric"),
		"to_snake_case":       define(toSnakeCase, "camel_input", ""),
		"to_camelcase":        define(toCamelCase, "snake_input", "uppercamel"),
		"strftime":            formatDate,
		"date_format":         formatDate,
		"path_join":           joinPath,
		"method_call":         callMethod,
	}
}

func quote(p *params) (value.Value, error) {
	if !value.Truth(input(p)) {
		return value.Str("''"), nil
	}
	return value.Str(shellwords.Quote(p.NeedStr(0))), nil
}

func toBool(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case value.Bool:
		return v, nil
	case value.Str:
		lower := strings.ToLower(string(v))
		return value.Bool(lower == "yes" || lower == "1" || lower == "true"), nil
	case value.Int:
		return value.Bool(v > 0), nil
	case value.BigInt:
		return value.Bool(v.Sign() > 0), nil
	}
	// A float or a tuple is never true.
	return value.Bool(!hashable(v) && value.Truth(v)), nil
}

func toNumber(v value.Value) (value.Value, error) {
	whole, err := builtin.ToInt(v, 10)
	if _, isText := v.(value.Str); err == nil || !isText {
		return whole, err
	}
	if number, err := builtin.ToFloat(v); err == nil {
		return value.Float(number), nil
	}
	return v, nil
}

func toBytes(p *params) (value.Value, error) {
	if data, ok := input(p).(value.Bytes); ok {
		return data, nil
	}
	encoded, err := builtin.CallMethod(value.Str(p.NeedStr(0)), "encode", value.Positional(value.Str(p.Str(1, "utf-8")), value.Str(p.Str(2, "strict"))))
	return textToBytes(encoded), err
}

func isHex(v value.Value) (value.Value, error) {
	_, isText := v.(value.Str)
	_, err := builtin.ToInt(v, 16)
	return value.Bool(isText && err == nil), nil
}

func containsWhitespace(p *params) (value.Value, error) {
	return value.Bool(strings.ContainsFunc(p.NeedStr(0), builtin.IsSpace)), nil
}

func humanToBytes(p *params) (value.Value, error) {
	return HumanToBytes(value.Text(input(p)), p.Str(1, "B"), p.Bool(2, false)), nil
}

// HumanToBytes reads a size such as "2K" or "1.5 GiB", and gives 0 for any other text. With metric,
// a unit such as "kB" is a power of 1000.
func HumanToBytes(size, defaultUnit string, metric bool) value.Value {
	size = strings.TrimSpace(size)
	suffix := strings.TrimLeft(size, "0123456789.")
	unit := strings.ToLower(strings.TrimSpace(suffix))
	if unit == "" {
		unit = strings.ToLower(defaultUnit)
	}
	amount, ok := new(big.Rat).SetString(strings.TrimSuffix(size, suffix))
	if !ok || unit == "" {
		return value.Int(0)
	}
	power, ending := strings.IndexByte("bkmgtpezy", unit[0]), unit[1:]
	if power < 0 || ending != "" && (power == 0 || ending != "b" && ending != "ib") {
		return value.Int(0)
	}
	base := big.NewInt(1024)
	if metric && ending == "b" {
		base.SetInt64(1000)
	}
	total := base.Exp(base, big.NewInt(int64(power)), nil)
	return value.NewBigInt(total.Quo(total.Mul(total, amount.Num()), amount.Denom()))
}

func toSnakeCase(p *params) (value.Value, error) {
	chars := []rune(p.NeedStr(0))
	var snake strings.Builder
	for i, char := range chars {
		if i > 0 && unicode.IsUpper(char) && (unicode.IsLower(chars[i-1]) || i+1 < len(chars) && unicode.IsLower(chars[i+1])) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(char))
	}
	return value.Str(snake.String()), nil
}

func toCamelCase(p *params) (value.Value, error) {
	var camel strings.Builder
	capitalize := p.Bool(1, false)
	for word := range strings.SplitSeq(p.NeedStr(0), "_") {
		if capitalize {
			capitalized, err := builtin.CallMethod(value.Str(word), "capitalize", value.Args{})
			p.Fail(err)
			word = value.Text(capitalized)
		}
		camel.WriteString(word)
		capitalize = true
	}
	return value.Str(camel.String()), nil
}

func formatDate(rt expr.Runtime, date value.Value, args value.Args) (value.Value, error) {
	return define(func(p *params) (value.Value, error) {
		moment, err := toTime(rt, input(p))
		if err != nil {
			return nil, err
		}
		return builtin.CallMethod(moment, "strftime", value.Positional(value.Str(p.Str(1, "%Y-%m-%d"))))
	}, "date", "format")(rt, date, args)
}

// toTime reads a date as Salt does: None is now, and a number counts seconds since 1970.
func toTime(rt expr.Runtime, v value.Value) (value.Time, error) {
	const endOfYear9999 = 253402300800
	switch v := v.(type) {
	case value.Time:
		return v, nil
	case nil, value.NoneType:
		return value.Time{Time: rt.Now()}, nil
	}
	if seconds, err := builtin.ToFloat(v); err == nil && math.Abs(seconds) < endOfYear9999 {
		return value.Time{Time: time.UnixMicro(int64(math.RoundToEven(seconds * 1e6)))}, nil
	}
	return value.Time{}, fmt.Errorf("cannot read %s as a date; give seconds since 1970", value.Repr(v))
}

// joinPath differs from os.path.join in that an absolute part does not start afresh.
func joinPath(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	if _, err := (value.Args{Keywords: args.Keywords}).Match(0, "use_posixpath"); err != nil {
		return nil, err
	}
	var parts []string
	for _, part := range withInput(input, args).Positional {
		text, err := rawBytes(part)
		if err != nil {
			return nil, err
		}
		parts = append(parts, path.Clean(text))
	}
	return value.Str(path.Join(parts...)), nil
}

// callMethod gives None for a method that the value lacks.
func callMethod(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	if len(args.Positional) == 0 {
		return nil, errors.New("needs the name of a method")
	}
	name := value.Text(args.Positional[0])
	args.Positional = args.Positional[1:]
	attribute := builtin.Attr(input, name)
	if _, ok := input.(value.HasAttrs); ok && attribute == nil {
		var err error
		if attribute, err = rt.Attr(input, name); err != nil {
			return nil, err
		}
	}
	if method, ok := attribute.(value.Callable); ok {
		return method.Call(args)
	}
	if attribute == nil || expr.IsUndefined(attribute) {
		return value.None, nil
	}
	return nil, fmt.Errorf("'%s' object is not callable", attribute.Type())
}

// rawBytes returns the content of a string or of bytes.
func rawBytes(v value.Value) (string, error) {
	switch v := builtin.Plain(v).(type) {
	case value.Str:
		return string(v), nil
	case value.Bytes:
		return string(v), nil
	}
	return "", fmt.Errorf("takes a string, not '%s'; convert it with the filter string", v.Type())
}

func needBytes(p *params, i int) []byte {
	data, err := rawBytes(p.Value(i, value.None))
	p.Fail(err)
	return []byte(data)
}
