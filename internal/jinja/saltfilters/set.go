package saltfilters

import (
	"errors"
	"slices"
	"strings"

	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func setFilters() table {
	return table{
		"unique":               define(unique, "values", ""),
		"union":                define(combine(func(_, _ bool) bool { return true }), "lst1 lst2", ""),
		"intersect":            define(combine(func(left, right bool) bool { return left && right }), "lst1 lst2", ""),
		"difference":           define(combine(func(_, right bool) bool { return !right }), "lst1 lst2", ""),
		"symmetric_difference": define(combine(func(left, right bool) bool { return left != right }), "lst1 lst2", ""),
		"compare_lists":        define(compareLists, "old new", ""),
	}
}

// hashable is what Python says of the type alone: a tuple counts, whatever it holds.
func hashable(v value.Value) bool {
	switch v.(type) {
	case *value.List, *value.Dict, *value.Set:
		return false
	case *builtin.View:
		return v.Type() == "dict_values"
	}
	return true
}

// membership is a set that also takes lists and dicts.
type membership struct {
	scalars value.Set
	others  []value.Value
}

func membershipOf(items []value.Value) *membership {
	var members membership
	for _, item := range items {
		members.add(item)
	}
	return &members
}

func (m *membership) add(item value.Value) {
	if key, err := builtin.Key(item); err == nil {
		m.scalars.Add(key)
	} else {
		m.others = append(m.others, item)
	}
}

func (m *membership) has(item value.Value) bool {
	if key, err := builtin.Key(item); err == nil {
		return m.scalars.Has(key)
	}
	return value.Contains(m.others, item)
}

// distinct drops repeats. Salt gives a set for hashable input such as a tuple or a generator.
func distinct(items []value.Value, asSet bool) value.Value {
	var seen membership
	list := value.NewList()
	for _, item := range items {
		if !seen.has(item) {
			seen.add(item)
			list.Append(item)
		}
	}
	if asSet && seen.others == nil {
		return &seen.scalars
	}
	return list
}

func unique(p *params) (value.Value, error) { return distinct(p.Items(0), hashable(input(p))), nil }

// combine keeps the items of two collections by which of them holds each.
func combine(keep func(inLeft, inRight bool) bool) body {
	return func(p *params) (value.Value, error) {
		left, right := p.Items(0), p.Items(1)
		inLeft, inRight := membershipOf(left).has, membershipOf(right).has
		asSet := hashable(input(p)) && hashable(p.Value(1, nil))
		_, leftIsText := input(p).(value.Str)
		text, rightIsText := p.Value(1, nil).(value.Str)
		if addsRight := keep(false, true) && keep(true, false); addsRight && !asSet && (leftIsText || rightIsText) {
			return nil, errors.New("cannot combine a list and a string; put the string in a list")
		}
		if rightIsText && !asSet {
			// Python's `in` looks for a substring here.
			right, inRight = nil, func(item value.Value) bool { return strings.Contains(string(text), value.Text(item)) }
		}
		kept := slices.DeleteFunc(slices.Concat(left, right), func(item value.Value) bool {
			return !keep(inLeft(item), inRight(item))
		})
		return distinct(kept, asSet), nil
	}
}

func compareLists(p *params) (value.Value, error) {
	changes := value.NewDict()
	record := func(name string, items, others []value.Value) {
		if only := slices.DeleteFunc(slices.Clone(items), membershipOf(others).has); len(only) > 0 {
			changes.With(name, value.NewList(only...))
		}
	}
	before, after := p.Items(0), p.Items(1)
	record("new", after, before)
	record("old", before, after)
	return changes, nil
}
