package saltfilters

import (
	"errors"
	"hash/crc32"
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
	// others are grouped by their fingerprint, so that a long list of mappings takes no quadratic time.
	others map[uint32][]value.Value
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
		return
	}
	if m.others == nil {
		m.others = map[uint32][]value.Value{}
	}
	group := fingerprint(item, 0)
	m.others[group] = append(m.others[group], item)
}

func (m *membership) has(item value.Value) bool {
	if key, err := builtin.Key(item); err == nil {
		return m.scalars.Has(key)
	}
	return value.Contains(m.others[fingerprint(item, 0)], item)
}

// fingerprint is the same for equal values. It looks at a bounded part of one, which may hold itself.
func fingerprint(v value.Value, depth int) (sum uint32) {
	const levels, members, letters = 2, 32, 256
	switch v := v.(type) {
	case value.Str:
		return crc32.ChecksumIEEE([]byte(v[:min(len(v), letters)]))
	case value.Float:
		return uint32(int64(v))
	case *value.List:
		for i := 0; depth < levels && i < min(v.Len(), members); i++ {
			sum = 31*sum + fingerprint(v.Items[i], depth+1)
		}
		return sum
	case *value.Dict:
		// Equal mappings may differ in order, so no part of a larger one will do.
		if depth < levels && v.Len() <= members {
			for _, entry := range v.Entries() {
				sum += fingerprint(entry.Value, depth+1)
			}
		}
		return sum
	}
	number, _ := value.AsInt(v)
	return uint32(number)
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
