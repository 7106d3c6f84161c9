package filters

import (
	"errors"
	"strings"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// sortKey is get, with strings in lower case unless case matters.
func sortKey(get step, caseSensitive bool) step {
	return func(item value.Value) (value.Value, error) {
		key, err := get(item)
		if text, ok := expr.Plain(key).(value.Str); ok && !caseSensitive {
			return value.Str(builtin.Lower(string(text))), nil
		}
		return expr.Plain(key), err
	}
}

func sorted(input value.Value, key step, descending bool) (*value.List, error) {
	items, err := builtin.Items(input)
	if err == nil {
		items, err = builtin.Sorted(items, key, descending)
	}
	return value.NewList(items...), err
}

func sortItems(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "reverse", "case_sensitive", "attribute")
	criteria := []value.Value{p.Value(2, nil)}
	if names, ok := criteria[0].(value.Str); ok {
		criteria = value.Strings(strings.Split(string(names), ",")).Items
	}
	keys := make([]step, len(criteria))
	for i, attribute := range criteria {
		keys[i] = sortKey(getter(rt, attribute, nil), p.Bool(1, false))
	}
	// Even a single key goes in a list, where equal values such as two None need no order.
	list, err := sorted(input, func(item value.Value) (_ value.Value, err error) {
		row := make([]value.Value, len(keys))
		for i := 0; i < len(keys) && err == nil; i++ {
			row[i], err = keys[i](item)
		}
		return value.NewList(row...), err
	}, p.Bool(0, false))
	p.Fail(err)
	return p.Return(list)
}

func dictSort(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "case_sensitive", "by", "reverse")
	var column value.Int
	switch p.Str(1, "key") {
	case "key":
	case "value":
		column = 1
	default:
		p.Fail(errors.New("sorts only by 'key' or 'value'"))
	}
	dict, err := mapping(input)
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	return sorted(builtin.Pairs(dict), sortKey(getter(rt, column, nil), p.Bool(0, false)), p.Bool(2, false))
}

func groupBy(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 1, "attribute", "default", "case_sensitive")
	get := getter(rt, p.Value(0, nil), p.Value(1, nil))
	key := sortKey(get, p.Bool(2, false))
	ordered, err := sorted(input, key, false)
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	groups, fields := value.NewList(), []string{"grouper", "list"}
	var members *value.List
	var previous value.Value
	for _, item := range ordered.Items {
		current, _ := key(item) // sorting has read each key without a fault
		if members == nil || !value.Equal(current, previous) {
			grouper, _ := get(item)
			members, previous = value.NewList(), current
			groups.Append(&value.Tuple{Items: []value.Value{grouper, members}, Fields: fields})
		}
		members.Append(item)
	}
	return groups, nil
}
