package filters

import (
	"errors"
	"fmt"
	"html"
	"net/url"
	"strings"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func escaped(v value.Value) string { return string(expr.Escape(v)) }

func escape(input value.Value) (value.Value, error) { return expr.Escape(input), nil }

func safe(input value.Value) (value.Value, error) { return expr.Markup(value.TypedText(input)), nil }

func markupIf(isMarkup bool, text string) value.Value {
	if isMarkup {
		return expr.Markup(text)
	}
	return value.Str(text)
}

func stripTags(input value.Value) (value.Value, error) {
	text := dropBetween(dropBetween(value.TypedText(input), "<!--", "-->"), "<", ">")
	return value.Str(html.UnescapeString(strings.Join(strings.FieldsFunc(text, builtin.IsSpace), " "))), nil
}

func dropBetween(text, opening, closing string) string {
	var out strings.Builder
	for {
		before, inside, _ := strings.Cut(text, opening)
		_, after, closed := strings.Cut(inside, closing)
		if !closed {
			return out.String() + text
		}
		out.WriteString(before)
		text = after
	}
}

func xmlAttr(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "autospace")
	dict, err := mapping(input)
	p.Fail(err)
	var out strings.Builder
	for key, item := range dict.All() {
		if value.IsNone(item) || expr.IsUndefined(item) {
			continue
		}
		if strings.ContainsAny(value.Text(key), " \t\n\r\f\v/>=") {
			return nil, fmt.Errorf("%s is not a valid name of an attribute", value.Repr(key))
		}
		if out.Len() > 0 || p.Bool(0, true) {
			out.WriteByte(' ')
		}
		out.WriteString(escaped(key) + `="` + escaped(item) + `"`)
		if err := builtin.CheckText(out.Len(), 1); err != nil {
			return nil, err
		}
	}
	return p.Return(markupIf(rt.Autoescape(), out.String()))
}

func urlEncode(input value.Value) (value.Value, error) {
	if is[value.Str](input) || !isIterable(input) {
		return value.Str(strings.NewReplacer("+", "%20", "%2F", "/").Replace(queryEscape(input))), nil
	}
	if dict, ok := input.(*value.Dict); ok {
		input = builtin.Pairs(dict)
	}
	pairs, err := builtin.Items(input)
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	for _, item := range pairs {
		pair, err := builtin.Items(item)
		if err != nil || len(pair) != 2 {
			return nil, errors.New("needs a string, a mapping, or pairs of a name and a value")
		}
		out.WriteString("&" + queryEscape(pair[0]) + "=" + queryEscape(pair[1]))
		if err := builtin.CheckText(out.Len(), 1); err != nil {
			return nil, err
		}
	}
	return value.Str(strings.TrimPrefix(out.String(), "&")), nil
}

func queryEscape(v value.Value) string {
	if data, ok := v.(value.Bytes); ok {
		return url.QueryEscape(string(data))
	}
	return url.QueryEscape(value.TypedText(v))
}
