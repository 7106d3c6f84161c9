package jmespath

import (
	"math"
	"slices"
	"strings"

	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// signature lists the types of each parameter of a function, or is "" if there is no such function.
// A final "..." repeats the last, and "numbers" is an array of those.
func signature(name string) string {
	switch name {
	case "abs", "ceil", "floor":
		return "number"
	case "avg", "sum":
		return "numbers"
	case "max", "min", "sort":
		return "numbers|strings"
	case "max_by", "min_by", "sort_by":
		return "array expref"
	case "map":
		return "expref array"
	case "contains":
		return "array|string any"
	case "starts_with", "ends_with":
		return "string string"
	case "join":
		return "string strings"
	case "keys", "values":
		return "object"
	case "merge":
		return "object..."
	case "length":
		return "string|array|object"
	case "reverse":
		return "string|array"
	case "not_null":
		return "any..."
	case "to_array", "to_number", "to_string", "type":
		return "any"
	}
	return ""
}

func hasType(v value.Value, types string) bool {
	list, isList := v.(*value.List)
	for name := range strings.SplitSeq(types, "|") {
		foreign := func(item value.Value) bool { return typeName(item)+"s" != name }
		if name == "any" || name == typeName(v) || isList && strings.HasSuffix(name, "s") && !slices.ContainsFunc(list.Items, foreign) {
			return true
		}
	}
	return false
}

func (q *query) call(name string, arguments []node) node {
	declared, variadic := strings.CutSuffix(signature(name), "...")
	types := strings.Fields(declared)
	if declared == "" {
		q.failf("there is no function %s", name)
	} else if len(arguments) < len(types) || len(arguments) > len(types) && !variadic {
		q.failf("%s takes %d arguments, but got %d", name, len(types), len(arguments))
	}
	return func(v value.Value) value.Value {
		args := evaluate(arguments, v)
		for i, arg := range args {
			if wanted := types[min(i, len(types)-1)]; !hasType(arg, wanted) {
				return q.failf("argument %d of %s must be %s, not %s", i+1, name, strings.ReplaceAll(wanted, "|", " or "), typeName(arg))
			}
		}
		return q.checked(q.apply(name, args[0], args))
	}
}

func (q *query) apply(name string, first value.Value, args []value.Value) (value.Value, error) {
	switch name {
	case "abs", "ceil", "floor":
		return round(name, first)
	case "avg", "sum":
		return total(first.(*value.List).Items, name == "avg")
	case "max", "min", "sort":
		return q.order(name, first.(*value.List).Items, identity)
	case "max_by", "min_by", "sort_by":
		return q.order(strings.TrimSuffix(name, "_by"), first.(*value.List).Items, args[1].(reference).node)
	case "map":
		return value.NewList(q.mapItems(first.(reference).node, args[1].(*value.List).Items)...), nil
	case "contains":
		found, err := builtin.Contains(first, args[1])
		return value.Bool(found), err
	case "starts_with", "ends_with", "join":
		return builtin.CallMethod(first, strings.ReplaceAll(name, "_", ""), value.Positional(args[1]))
	case "keys":
		keys, err := value.Items(first)
		return value.NewList(keys...), err
	case "values":
		return valuesOf(first), nil
	case "merge":
		merged := value.NewDict()
		for _, arg := range args {
			for key, item := range arg.(*value.Dict).All() {
				merged.Set(key, item)
			}
		}
		return merged, nil
	case "length":
		length, err := builtin.Len(first)
		return value.Int(length), err
	case "reverse":
		return builtin.Slice(first, nil, nil, value.Int(-1))
	case "not_null":
		return append(slices.DeleteFunc(args, value.IsNone), value.None)[0], nil
	case "type":
		return value.Str(typeName(first)), nil
	}
	return convert(strings.TrimPrefix(name, "to_"), first)
}

func round(name string, v value.Value) (value.Value, error) {
	number, _ := value.AsFloat(v)
	switch _, isFloat := v.(value.Float); {
	case name == "abs" && number < 0:
		return builtin.Negate(v)
	case name == "ceil" && isFloat:
		return builtin.ToInt(value.Float(math.Ceil(number)), 10)
	case name == "floor" && isFloat:
		return builtin.ToInt(value.Float(math.Floor(number)), 10)
	}
	return v, nil
}

func total(numbers []value.Value, average bool) (value.Value, error) {
	var sum value.Value = value.Int(0)
	var err error
	for i := 0; i < len(numbers) && err == nil; i++ {
		sum, err = builtin.Binary(builtin.Add, sum, numbers[i])
	}
	switch {
	case err != nil || !average:
		return sum, err
	case len(numbers) == 0:
		return value.None, nil
	}
	return builtin.Binary(builtin.Div, sum, value.Int(len(numbers)))
}

// order sorts items, or picks the first that is the least or the greatest.
func (q *query) order(name string, items []value.Value, key node) (value.Value, error) {
	sorted, err := builtin.Sorted(items, func(item value.Value) (value.Value, error) {
		item = key(item)
		if !q.spend(1) || !hasType(item, "number|string") {
			q.failf("%s_by needs numbers or strings, not %s", name, typeName(item))
		}
		return item, q.err
	}, name == "max")
	if name == "sort" {
		return value.NewList(sorted...), err
	}
	return append(sorted, value.None)[0], err
}

func convert(target string, v value.Value) (value.Value, error) {
	switch {
	case typeName(v) == target:
		return v, nil
	case target == "array":
		return value.NewList(v), nil
	case target == "string":
		text, err := pyjson.Append(nil, v, pyjson.Options{ASCII: true, ItemSeparator: ",", KeySeparator: ":", Limit: builtin.MaxText})
		return value.Str(text), err
	case typeName(v) != "string":
		return value.None, nil
	}
	if whole, err := builtin.ToInt(v, 10); err == nil {
		return whole, nil
	}
	if number, err := builtin.ToFloat(v); err == nil {
		return value.Float(number), nil
	}
	return value.None, nil
}
