package saltfilters

import (
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// combinatoricFilters are those of Python's itertools. They give lists, where Python gives iterators.
func combinatoricFilters() table {
	return table{
		"zip":                           overColumns(zip, "strict"),
		"zip_longest":                   overColumns(zipLongest, "fillvalue"),
		"product":                       overColumns(product, "repeat"),
		"compress":                      define(compress, "data selectors", ""),
		"permutations":                  define(permutations, "iterable", "r"),
		"combinations":                  define(combinations, "iterable r", ""),
		"combinations_with_replacement": define(combinationsWithReplacement, "iterable r", ""),
	}
}

// overColumns makes a filter that takes any number of collections and one keyword, its parameter 0.
func overColumns(run func(p *params, columns [][]value.Value) (value.Value, error), keyword string) expr.Filter {
	return func(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
		p := builtin.Bind(value.Args{Keywords: args.Keywords}, 0, keyword)
		var columns [][]value.Value
		for _, collection := range withInput(input, args).Positional {
			items, err := builtin.Items(collection)
			p.Fail(err)
			columns = append(columns, items)
		}
		result, err := run(&p, columns)
		p.Fail(err)
		return p.Return(result)
	}
}

func byLength(a, b []value.Value) int { return len(a) - len(b) }

func zip(p *params, columns [][]value.Value) (value.Value, error) {
	shortest := len(slices.MinFunc(columns, byLength))
	if p.Bool(0, false) && shortest != len(slices.MaxFunc(columns, byLength)) {
		return nil, errors.New("the sequences differ in length")
	}
	return rows(columns, shortest, nil)
}

func zipLongest(p *params, columns [][]value.Value) (value.Value, error) {
	return rows(columns, len(slices.MaxFunc(columns, byLength)), p.Value(0, value.None))
}

func rows(columns [][]value.Value, count int, fill value.Value) (value.Value, error) {
	if err := builtin.CheckItems(len(columns), count); err != nil {
		return nil, err
	}
	all := value.NewList()
	for i := range count {
		row := slices.Repeat([]value.Value{fill}, len(columns))
		for j, column := range columns {
			if i < len(column) {
				row[j] = column[i]
			}
		}
		all.Append(value.NewTuple(row...))
	}
	return all, nil
}

func compress(p *params) (value.Value, error) {
	selectors, kept := p.Items(1), value.NewList()
	for i, item := range p.Items(0) {
		if i < len(selectors) && value.Truth(selectors[i]) {
			kept.Append(item)
		}
	}
	return kept, nil
}

func product(p *params, columns [][]value.Value) (value.Value, error) {
	repeat := 1
	if p.Given(0) {
		repeat = min(needCount(p, 0), builtin.MaxItems)
	}
	if repeat > 0 && len(slices.MinFunc(columns, byLength)) == 0 {
		return value.NewList(), nil
	}
	return choose(repeat*len(columns), func(chosen []int) ([]value.Value, int, int) {
		column := columns[len(chosen)%len(columns)]
		return column, 0, len(column)
	}, false)
}

func permutations(p *params) (value.Value, error) {
	items := p.Items(0)
	size := len(items)
	if p.Given(1) {
		size = needCount(p, 1)
	}
	if size > len(items) {
		return value.NewList(), nil
	}
	return choose(size, func([]int) ([]value.Value, int, int) { return items, 0, len(items) }, true)
}

func combinations(p *params) (value.Value, error) {
	items, size := p.Items(0), needCount(p, 1)
	return choose(size, func(chosen []int) ([]value.Value, int, int) {
		return items, latest(chosen, -1) + 1, len(items) - (size - len(chosen) - 1)
	}, false)
}

func combinationsWithReplacement(p *params) (value.Value, error) {
	items := p.Items(0)
	return choose(needCount(p, 1), func(chosen []int) ([]value.Value, int, int) { return items, latest(chosen, 0), len(items) }, false)
}

func latest(chosen []int, fallback int) int {
	if len(chosen) == 0 {
		return fallback
	}
	return chosen[len(chosen)-1]
}

// choices says from which range of which items the next member comes, after those chosen so far.
type choices func(chosen []int) (items []value.Value, from, to int)

// choose lists every tuple of a size. With once, no index occurs twice in a tuple.
func choose(size int, next choices, once bool) (value.Value, error) {
	all := value.NewList()
	var chosen []int
	var members []value.Value
	var extend func() error
	extend = func() error {
		depth := len(chosen)
		if depth == size {
			all.Append(value.NewTuple(slices.Clone(members)...))
			return builtin.CheckItems(size, all.Len())
		}
		if depth > value.MaxDepth {
			return fmt.Errorf("a tuple would be longer than the limit of %d items", value.MaxDepth)
		}
		items, from, to := next(chosen)
		for i := from; i < to; i++ {
			if once && slices.Contains(chosen, i) {
				continue
			}
			chosen, members = append(chosen, i), append(members, items[i])
			if err := extend(); err != nil {
				return err
			}
			chosen, members = chosen[:depth], members[:depth]
		}
		return nil
	}
	return all, extend()
}
