package builtin

import (
	"errors"
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"gosalt/internal/value"
)

// interpolation is one use of the % operator on a string.
type interpolation struct {
	scanner
	operand value.Value
	unused  []value.Value
	escapes bool
}

func percent(format string, operand value.Value, escapes bool) (string, error) {
	in := interpolation{scanner{format}, operand, []value.Value{operand}, escapes}
	if tuple, ok := operand.(*value.Tuple); ok {
		in.unused = tuple.Items
	}
	var out strings.Builder
	for out.WriteString(in.until("%")); in.take("%") != 0; out.WriteString(in.until("%")) {
		field, err := in.field()
		if err = errors.Join(err, CheckText(out.Len()+len(field), 1)); err != nil {
			return "", err
		}
		out.WriteString(field)
	}
	switch operand.(type) {
	case *value.Dict, *value.List: // Python takes whatever can be indexed for a mapping, whose keys may go unused
	default:
		if len(in.unused) > 0 {
			return "", errors.New("not all arguments converted during string formatting")
		}
	}
	return out.String(), nil
}

func (in *interpolation) field() (string, error) {
	if in.take("%") != 0 {
		return "%", nil
	}
	if in.take("(") != 0 {
		name, closed := in.enclosed('(', ')')
		mapping, ok := in.operand.(*value.Dict)
		switch {
		case !closed:
			return "", errors.New("incomplete format key")
		case !ok:
			return "", errors.New("the format requires a mapping")
		case mapping.Field(name) == nil:
			return "", missingKey(value.Str(name))
		}
		in.unused = []value.Value{mapping.Field(name)}
	}
	spec, err := in.layout()
	if err != nil {
		return "", err
	}
	operand, err := in.next()
	if err != nil {
		return "", err
	}
	return in.write(spec, operand)
}

func (in *interpolation) next() (value.Value, error) {
	if len(in.unused) == 0 {
		return nil, errors.New("not enough arguments for format string")
	}
	operand := in.unused[0]
	in.unused = in.unused[1:]
	return operand, nil
}

// size reads a width or a precision, where * takes it from the operands.
func (in *interpolation) size() (int, error) {
	if in.take("*") == 0 {
		number, _ := in.count()
		return number, nil
	}
	operand, err := in.next()
	number, ok := asIndex(operand)
	if err == nil && !ok {
		err = errors.New("* wants an integer")
	}
	return number, err
}

func (in *interpolation) layout() (spec layout, err error) {
	flags := in.rest[:len(in.rest)-len(strings.TrimLeft(in.rest, "-+ #0"))]
	in.rest = in.rest[len(flags):]
	spec = layout{fill: " ", precision: noPrecision, alternate: strings.Contains(flags, "#")}
	if spec.width, err = in.size(); err != nil {
		return spec, err
	}
	if in.take(".") != 0 {
		if spec.precision, err = in.size(); err != nil {
			return spec, err
		}
		spec.precision = max(spec.precision, 0)
	}
	in.take("hlL")
	spec.kind = in.take("srac" + "diuoxX" + "eEfFgG")
	if spec.kind == 0 {
		if in.rest == "" {
			return spec, errors.New("incomplete format")
		}
		return spec, fmt.Errorf("unsupported format character '%.1s'", in.rest)
	}
	if strings.Contains(flags, "+") {
		spec.sign = '+'
	} else if strings.Contains(flags, " ") {
		spec.sign = ' '
	}
	if strings.Contains(flags, "-") || spec.width < 0 {
		spec.align, spec.width = '<', max(spec.width, -spec.width)
	} else if strings.Contains(flags, "0") && strings.IndexByte("srac", spec.kind) < 0 {
		spec.fill, spec.align = "0", '='
	}
	return spec, spec.check()
}

func (in *interpolation) write(spec layout, operand value.Value) (string, error) {
	switch spec.kind {
	case 's', 'r', 'a':
		text := convert(operand, spec.kind)
		if _, safe := operand.(Markup); in.escapes && !safe {
			text = html.EscapeString(text)
		}
		return spec.text(text), nil
	case 'c':
		if text, ok := Plain(operand).(value.Str); ok && utf8.RuneCountInString(string(text)) == 1 {
			return spec.pad("", string(text)), nil
		}
		char, err := character(operand)
		return spec.pad("", char), err
	}
	if !IsNumber(operand) || spec.base() != 10 && asBig(operand) == nil {
		return "", fmt.Errorf("%%%c cannot format '%s'", spec.kind, typeOf(operand))
	}
	if strings.IndexByte("diuoxX", spec.kind) < 0 {
		number, err := numberToFloat(operand)
		return spec.float(number), err
	}
	whole, err := ToInt(operand, 10)
	if err != nil {
		return "", err
	}
	return spec.integer(asBig(whole)), nil
}
