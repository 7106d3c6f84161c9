package filters

import (
	"errors"
	"strconv"
	"strings"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// getter follows an attribute such as "a.b.0" from an item. None stands for the item itself.
// A fallback other than None replaces what is undefined.
func getter(rt expr.Runtime, attribute, fallback value.Value) step {
	var path []value.Value
	if dotted, ok := attribute.(value.Str); ok {
		for name := range strings.SplitSeq(string(dotted), ".") {
			if index, err := strconv.ParseUint(name, 10, 63); err == nil {
				path = append(path, value.Int(index))
			} else {
				path = append(path, value.Str(name))
			}
		}
	} else if !value.IsNone(attribute) {
		path = append(path, attribute)
	}
	return func(item value.Value) (_ value.Value, err error) {
		for _, key := range path {
			if item, err = rt.Item(item, key); err != nil {
				return nil, err
			}
			if expr.IsUndefined(item) && !value.IsNone(fallback) {
				item = fallback
			}
		}
		return item, nil
	}
}

// attributes returns the attribute of each item of the input.
func attributes(rt expr.Runtime, input, attribute value.Value) ([]value.Value, error) {
	items, err := builtin.Items(input)
	if err != nil || value.IsNone(attribute) {
		return items, err
	}
	return applyAll(items, getter(rt, attribute, nil))
}

func applyAll(items []value.Value, next step) (results []value.Value, err error) {
	results = make([]value.Value, len(items))
	for i, item := range items {
		if results[i], err = next(item); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// shift takes the first positional argument off args, or gives nil.
func shift(args value.Args) (value.Value, value.Args) {
	if len(args.Positional) == 0 {
		return nil, args
	}
	return args.Positional[0], value.Args{Positional: args.Positional[1:], Keywords: args.Keywords}
}

func mapItems(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	if name, rest := shift(args); name != nil {
		return generate(rt, input, func(item value.Value) (value.Value, error) {
			return rt.ApplyFilter(value.Text(name), item, rest)
		})
	}
	given, err := args.Match(1, "attribute", "default")
	if err != nil {
		return nil, err
	}
	return generate(rt, input, getter(rt, given[0], given[1]))
}

// selection is select, reject, selectattr or rejectattr.
type selection struct{ keep, byAttribute bool }

func (s selection) filter(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	var attribute value.Value
	if s.byAttribute {
		attribute, args = shift(args)
		if attribute == nil {
			return nil, errors.New("needs the name of an attribute")
		}
	}
	get := getter(rt, attribute, nil)
	test, args := shift(args)
	return generate(rt, input, func(item value.Value) (value.Value, error) {
		subject, err := get(item)
		if err != nil {
			return nil, err
		}
		passes := test == nil && value.Truth(subject)
		if test != nil {
			passes, err = rt.ApplyTest(value.Text(test), subject, args)
		}
		if err != nil || passes != s.keep {
			return nil, err
		}
		return item, nil
	})
}
