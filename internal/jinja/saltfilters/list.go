package saltfilters

import (
	"errors"
	"math"

	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func listFilters() table {
	return table{
		"sequence":          unary(ensureSequence),
		"is_list":           unary(isList),
		"is_iter":           unary(func(v value.Value) (value.Value, error) { return value.Bool(isIterable(v)), nil }),
		"min":               define(extreme(-1), "obj", ""),
		"max":               define(extreme(+1), "obj", ""),
		"avg":               define(average, "lst", ""),
		"exactly_n_true":    define(exactlyTrue, "iterable", "amount"),
		"exactly_one_true":  define(exactlyTrue, "iterable", ""),
		"substring_in_list": define(substringInList, "string_to_search_for list_to_search", ""),
		"sorted_ignorecase": define(sortedIgnoringCase, "to_sort", ""),
		"flatten":           define(flatten, "data", "levels preserve_nulls"),
	}
}

func ensureSequence(v value.Value) (value.Value, error) {
	switch v.(type) {
	case *value.List, *value.Tuple, *value.Set, *value.Dict:
		return v, nil
	}
	return value.NewList(v), nil
}

func isList(v value.Value) (value.Value, error) {
	_, ok := v.(*value.List)
	return value.Bool(ok), nil
}

// isIterable reports whether v can be looped over, and is not a string.
func isIterable(v value.Value) bool {
	switch builtin.Plain(v).(type) {
	case *value.List, *value.Tuple, *value.Dict, value.Bytes, value.Iterable:
		return true
	}
	return false
}

var errEmpty = errors.New("the sequence is empty")

// extreme finds the least or the greatest item. Unlike Jinja's own filters it minds case.
func extreme(direction int) body {
	return func(p *params) (value.Value, error) {
		items := p.Items(0)
		if len(items) == 0 {
			return nil, errEmpty
		}
		best := items[0]
		for _, item := range items[1:] {
			order, err := value.Compare(builtin.Plain(item), builtin.Plain(best))
			if err != nil && !errors.Is(err, value.ErrUnordered) {
				return nil, err
			}
			if order == direction {
				best = item
			}
		}
		return best, nil
	}
}

func average(p *params) (value.Value, error) {
	if !isIterable(input(p)) {
		number, err := builtin.ToFloat(input(p))
		return value.Float(number), err
	}
	items := p.Items(0)
	if len(items) == 0 {
		return nil, errEmpty
	}
	var total value.Value = value.Int(0)
	for _, item := range items {
		var err error
		if total, err = builtin.Binary(builtin.Add, total, item); err != nil {
			return nil, err
		}
	}
	return builtin.Binary(builtin.Div, total, value.Int(len(items)))
}

func exactlyTrue(p *params) (value.Value, error) {
	count := 0
	for _, item := range p.Items(0) {
		if value.Truth(item) {
			count++
		}
	}
	return value.Bool(count == max(p.Int(1, 1), 0)), nil
}

func substringInList(p *params) (value.Value, error) {
	for _, item := range p.Items(1) {
		if found, err := builtin.Contains(item, input(p)); found || err != nil {
			return value.Bool(found), err
		}
	}
	return value.Bool(false), nil
}

func sortedIgnoringCase(p *params) (value.Value, error) {
	sorted, err := builtin.Sorted(p.Items(0), func(item value.Value) (value.Value, error) {
		text, err := rawBytes(item)
		return value.Str(builtin.Lower(text)), err
	}, false)
	return value.NewList(sorted...), err
}

func flatten(p *params) (value.Value, error) {
	f := flattener{levels: p.Int(1, math.MaxInt), keepNulls: p.Bool(2, false)}
	err := f.add(p.Items(0))
	return value.NewList(f.flat...), err
}

type flattener struct {
	walker
	levels    int
	keepNulls bool
	flat      []value.Value
}

func (f *flattener) add(items []value.Value) error {
	defer f.leave()
	f.visited += len(items)
	if err := f.enter(); err != nil {
		return err
	}
	for _, item := range items {
		switch {
		case !f.keepNulls && (value.IsNone(item) || item == value.Str("None") || item == value.Str("null")):
		case f.depth > f.levels || !isIterable(item):
			f.flat = append(f.flat, item)
		default:
			inner, err := builtin.Items(item)
			if err := errors.Join(err, f.add(inner)); err != nil {
				return err
			}
		}
	}
	return nil
}
