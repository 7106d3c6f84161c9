package filters

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func length(input value.Value) (value.Value, error) {
	size, err := builtin.Len(input)
	return value.Int(size), hintAtList(input, err)
}

func hintAtList(input value.Value, err error) error {
	if err != nil && is[*generator](input) {
		return fmt.Errorf("%w; put |list before this filter", err)
	}
	return err
}

func toList(input value.Value) (value.Value, error) {
	items, err := builtin.Items(input)
	return value.NewList(slices.Clone(items)...), err
}

func mapping(input value.Value) (*value.Dict, error) {
	dict, ok := input.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("needs a mapping, not '%s'", input.Type())
	}
	return dict, nil
}

func items(input value.Value) (value.Value, error) {
	if expr.IsUndefined(input) {
		return &generator{}, nil
	}
	dict, err := mapping(input)
	return &generator{items: slices.Collect(builtin.Pairs(dict).Values())}, err
}

// chooser makes a filter that picks one item, and is undefined where choose gives nil.
func chooser(choose step) expr.Filter {
	filter := bare(choose)
	return func(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
		chosen, err := filter(rt, input, args)
		if chosen == nil && err == nil {
			return rt.Undefined("the sequence is empty"), nil
		}
		return chosen, err
	}
}

func first(input value.Value) (value.Value, error) {
	if source, ok := input.(value.Iterable); ok {
		for item := range source.Values() {
			return item, nil
		}
		return nil, nil
	}
	return itemAt(input, func(int) int { return 0 })
}

func last(input value.Value) (value.Value, error) {
	return itemAt(input, func(size int) int { return size - 1 })
}

func random(input value.Value) (value.Value, error) { return itemAt(input, rand.IntN) }

func itemAt(input value.Value, position func(size int) int) (value.Value, error) {
	size, err := builtin.Len(input)
	if err != nil || size == 0 {
		return nil, hintAtList(input, err)
	}
	if dict, ok := input.(*value.Dict); ok {
		return dict.Entries()[position(size)].Key, nil
	}
	if item := builtin.Index(input, value.Int(position(size))); item != nil {
		return item, nil
	}
	return nil, fmt.Errorf("the items of a '%s' have no order", input.Type())
}

func reverse(input value.Value) (value.Value, error) {
	if is[value.Str](input) {
		return builtin.Slice(input, nil, nil, value.Int(-1))
	}
	items, err := builtin.Items(input)
	items = slices.Clone(items)
	slices.Reverse(items)
	if is[*generator](input) || is[*value.Set](input) { // Python cannot walk these backwards, so Jinja makes a list
		return value.NewList(items...), err
	}
	return &generator{items: items}, err
}

func batch(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 1, "linecount", "fill_with")
	size := count(&p)
	items, err := builtin.Items(input)
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	rows := &generator{}
	for chunk := range slices.Chunk(items, size) {
		row := value.NewList(slices.Clone(chunk)...)
		for p.Given(1) && row.Len() < size {
			row.Append(p.Value(1, nil))
		}
		rows.items = append(rows.items, row)
	}
	return rows, nil
}

// columns is the filter slice.
func columns(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 1, "slices", "fill_with")
	parts := count(&p)
	items, err := builtin.Items(input)
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	result := &generator{}
	short, longer := len(items)/parts, len(items)%parts
	for i := range parts {
		column := value.NewList(slices.Clone(items[i*short+min(i, longer) : (i+1)*short+min(i+1, longer)])...)
		if p.Given(1) && i >= longer {
			column.Append(p.Value(1, nil))
		}
		result.items = append(result.items, column)
	}
	return result, nil
}

// count reads the first argument of batch or slice. It may be a whole float, such as `n / 2` gives.
func count(p *builtin.Params) int {
	number, _ := value.AsFloat(p.Value(0, nil))
	whole := int(min(number, builtin.MaxItems+1))
	p.Fail(builtin.CheckItems(whole, 1))
	if number < 1 || float64(whole) != number {
		p.Fail(errors.New("needs a whole number greater than 0"))
	}
	return whole
}

func sum(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "attribute", "start")
	total := p.Value(1, value.Int(0))
	if is[value.Str](total) {
		p.Fail(errors.New("cannot sum strings; use join"))
	}
	terms, err := attributes(rt, input, p.Value(0, nil))
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	if start, ok := total.(*value.List); ok && !slices.ContainsFunc(terms, func(term value.Value) bool { return !is[*value.List](term) }) {
		return flatten(start, terms)
	}
	for _, term := range terms {
		if undefined, ok := term.(*expr.Undefined); ok {
			return nil, undefined.Explain()
		}
		if total, err = builtin.Binary(builtin.Add, total, term); err != nil {
			return nil, err
		}
	}
	return total, nil
}

// flatten is the sum of lists, without a copy of the total for each of them.
func flatten(start *value.List, lists []value.Value) (value.Value, error) {
	total := value.NewList(slices.Clone(start.Items)...)
	for _, list := range lists {
		if _, err := builtin.CallMethod(total, "extend", value.Positional(list)); err != nil {
			return nil, err
		}
	}
	return total, nil
}

func join(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "d", "attribute")
	separator := p.Value(0, value.Str(""))
	parts, err := attributes(rt, input, p.Value(1, nil))
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	write := value.TypedText
	escapes := rt.Autoescape() && (is[expr.Markup](separator) || slices.ContainsFunc(parts, is[expr.Markup]))
	if escapes {
		write = escaped
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = write(part)
	}
	text, err := builtin.Join(texts, write(separator))
	return markupIf(escapes, text), err
}
