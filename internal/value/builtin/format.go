package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/itchyny/timefmt-go"

	"gosalt/internal/value"
)

// formatter is one call of str.format.
type formatter struct {
	args value.Args
	// automatic counts the fields written {}, which cannot be mixed with numbered ones.
	automatic int
	numbered  bool
}

func format(template string, args value.Args) (string, error) {
	f := formatter{args: args}
	return f.expand(template, 0)
}

func strFormatMap(template string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "mapping")
	mapping, ok := p.Value(0, nil).(*value.Dict)
	if !ok {
		p.refuse(0, "a mapping")
		return nil, p.Err
	}
	return TextResult(format(template, value.Args{Keywords: mapping}))
}

func (f *formatter) expand(template string, depth int) (string, error) {
	in := scanner{template}
	var out strings.Builder
	for out.WriteString(in.until("{}")); in.rest != ""; out.WriteString(in.until("{}")) {
		brace := in.take("{}")
		if in.take(string(brace)) != 0 {
			out.WriteByte(brace)
			continue
		}
		inside, closed := in.enclosed('{', '}')
		if brace == '}' || !closed {
			return "", fmt.Errorf("the format has a single '%c'; write it twice to print it", brace)
		}
		field, err := f.field(inside, depth)
		if err = errors.Join(err, CheckText(out.Len()+len(field), 1)); err != nil {
			return "", err
		}
		out.WriteString(field)
	}
	return out.String(), nil
}

// field writes what stands between braces: name.attribute[key]!conversion:spec.
func (f *formatter) field(text string, depth int) (string, error) {
	if depth > 1 {
		return "", errors.New("the fields of the format are nested too deeply")
	}
	in := scanner{text}
	operand, err := f.argument(in.until(".[!:"))
	if err == nil {
		operand, err = follow(operand, &in)
	}
	if err != nil {
		return "", err
	}
	if in.take("!") != 0 {
		conversion := in.take("sra")
		if conversion == 0 {
			return "", fmt.Errorf("the field {%s} needs s, r or a after the '!'", text)
		}
		operand = value.Str(convert(operand, conversion))
	}
	if in.take(":") == 0 && in.rest != "" {
		return "", fmt.Errorf("the field {%s} needs a ':' before %q", text, in.rest)
	}
	spec, err := f.expand(in.rest, depth+1)
	if err != nil {
		return "", err
	}
	return Format(operand, spec)
}

func (f *formatter) argument(name string) (value.Value, error) {
	index := f.automatic
	if name == "" {
		f.automatic++
	} else if number, ok := fieldKey(name).(value.Int); ok {
		index, f.numbered = int(number), true
	} else if found := f.args.Keywords.Field(name); found != nil {
		return found, nil
	} else {
		return nil, fmt.Errorf("no argument is given for the field {%s}", name)
	}
	switch {
	case f.numbered && f.automatic > 0:
		return nil, errors.New("the format mixes {} with numbered fields")
	case index >= len(f.args.Positional):
		return nil, fmt.Errorf("the format needs argument %d, but only %d are given", index+1, len(f.args.Positional))
	}
	return f.args.Positional[index], nil
}

func fieldKey(name string) value.Value {
	if number, err := strconv.Atoi(name); err == nil && consistsOf(name, unicode.IsDigit) {
		return value.Int(number)
	}
	return value.Str(name)
}

// follow reads .attribute and [key]. As elsewhere in a template, each falls back on the other.
func follow(operand value.Value, in *scanner) (value.Value, error) {
	for opening := in.take(".["); opening != 0; opening = in.take(".[") {
		var name string
		var found value.Value
		if opening == '.' {
			name = in.until(".[!:")
			found = cmp.Or(Attr(operand, name), Index(operand, value.Str(name)))
		} else {
			name = in.until("]")
			if in.take("]") != 0 {
				found = cmp.Or(Index(operand, fieldKey(name)), Attr(operand, name))
			}
		}
		if found == nil {
			return nil, fmt.Errorf("'%s object' has no attribute '%s'", operand.Type(), name)
		}
		operand = found
	}
	return operand, nil
}

// Format is Python's format(v, spec).
func Format(v value.Value, spec string) (string, error) {
	if spec == "" {
		return value.TypedText(v), nil
	}
	if moment, ok := v.(value.Time); ok {
		return timefmt.Format(moment.Time, spec), nil
	}
	text, isText := Plain(v).(value.Str)
	l, ok := parseSpec(spec, isText)
	if err := l.check(); err != nil {
		return "", err
	}
	whole := asBig(v)
	switch {
	case !ok:
	case isText && l.suitsText():
		return l.text(string(text)), nil
	case whole != nil && l.kind == 'c' && l.suitsInteger() && l.sign == 0 && !l.alternate:
		char, err := character(v)
		return l.pad("", char), err
	case whole != nil && l.isKind("\x00bdnoxX"):
		if l.suitsInteger() {
			return l.integer(whole), nil
		}
	case IsNumber(v) && l.isKind("\x00eEfFgGn%"):
		number, err := numberToFloat(v)
		return l.float(number), err
	}
	return "", fmt.Errorf("the format spec %q is not valid for '%s'", spec, typeOf(v))
}

func (l layout) isKind(kinds string) bool { return strings.IndexByte(kinds, l.kind) >= 0 }

func (l layout) suitsText() bool {
	return l.isKind("\x00s") && l.sign == 0 && l.grouping == 0 && l.align != '=' && !l.alternate && !l.positiveZero
}

func (l layout) suitsInteger() bool { return l.precision == noPrecision && !l.positiveZero }

// parseSpec reads [[fill]align][sign][z][#][0][width][grouping][.precision][kind].
func parseSpec(spec string, forText bool) (l layout, ok bool) {
	const alignments = "<>^="
	_, size := utf8.DecodeRuneInString(spec)
	in := scanner{spec[size:]}
	l.align = in.take(alignments)
	if l.align != 0 {
		l.fill = spec[:size]
	} else {
		in.rest = spec
		l.align = in.take(alignments)
	}
	l.sign, l.positiveZero, l.alternate = in.take("+- "), in.take("z") != 0, in.take("#") != 0
	usual := byte('>')
	if l.fill == "" && in.take("0") != 0 {
		l.fill, usual = "0", '='
	}
	if forText {
		usual = '<'
	}
	l.fill, l.align = cmp.Or(l.fill, " "), cmp.Or(l.align, usual)
	l.width, _ = in.count()
	l.grouping, l.precision, ok = in.take(",_"), noPrecision, true
	if in.take(".") != 0 {
		l.precision, ok = in.count()
	}
	l.kind = in.take("sbcdnoxXeEfFgG%")
	badGrouping := l.grouping != 0 && l.isKind("cn") || l.grouping == ',' && l.base() != 10
	return l, ok && in.rest == "" && !badGrouping
}
