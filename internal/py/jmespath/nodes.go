package jmespath

import (
	"slices"

	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// reference is an expression passed to a function, as in sort_by(@, &name).
type reference struct{ node node }

func (reference) Type() string { return "expref" }

// Equal is needed since Go cannot compare functions.
func (reference) Equal(value.Value) bool { return false }

func identity(v value.Value) value.Value { return v }

func constant(v value.Value) node { return func(value.Value) value.Value { return v } }

func evaluate(nodes []node, v value.Value) []value.Value {
	results := make([]value.Value, len(nodes))
	for i, node := range nodes {
		results[i] = node(v)
	}
	return results
}

// spend counts work, and reports whether the query may go on.
func (q *query) spend(steps int) bool {
	q.steps += steps
	if q.steps > MaxSteps {
		q.failf("the query takes more than the limit of %d steps", MaxSteps)
	}
	return q.err == nil
}

func (q *query) chain(first, second node) node {
	return func(v value.Value) value.Value {
		if !q.spend(1) {
			return value.None
		}
		return second(first(v))
	}
}

func unlessNone(inner node) node {
	return func(v value.Value) value.Value {
		if value.IsNone(v) {
			return v
		}
		return inner(v)
	}
}

// onList gives None for anything but a list.
func onList(inner func(*value.List) value.Value) node {
	return func(v value.Value) value.Value {
		if list, ok := v.(*value.List); ok {
			return value.OrNone(inner(list))
		}
		return value.None
	}
}

func field(name string) node {
	return func(v value.Value) value.Value {
		dict, _ := v.(*value.Dict)
		return builtin.Plain(value.OrNone(dict.Field(name)))
	}
}

func valuesOf(v value.Value) value.Value {
	dict, ok := v.(*value.Dict)
	if !ok {
		return value.None
	}
	values := value.NewList()
	for _, item := range dict.All() {
		values.Append(item)
	}
	return values
}

func index(i value.Value) node {
	return onList(func(list *value.List) value.Value { return builtin.Index(list, i) })
}

func (q *query) slice(bounds []value.Value) node {
	return onList(func(list *value.List) value.Value {
		return q.checked(builtin.Slice(list, bounds[0], bounds[1], bounds[2]))
	})
}

func (q *query) checked(v value.Value, err error) value.Value {
	if err != nil {
		return q.failf("%w", err)
	}
	return v
}

func (q *query) flatten(v value.Value) value.Value {
	return onList(func(list *value.List) value.Value {
		flat := value.NewList()
		for _, item := range list.Items {
			if inner, ok := item.(*value.List); ok && q.spend(inner.Len()) {
				flat.Append(inner.Items...)
			} else {
				flat.Append(item)
			}
		}
		return flat
	})(v)
}

func (q *query) mapItems(each node, items []value.Value) []value.Value {
	var results []value.Value
	for _, item := range items {
		if q.spend(1) {
			results = append(results, each(item))
		}
	}
	return results
}

func (q *query) project(each node) node {
	return onList(func(list *value.List) value.Value {
		return value.NewList(slices.DeleteFunc(q.mapItems(each, list.Items), value.IsNone)...)
	})
}

func (q *query) filter(condition node) node {
	return onList(func(list *value.List) value.Value {
		kept := value.NewList()
		for i, verdict := range q.mapItems(condition, list.Items) {
			if truth(verdict) {
				kept.Append(list.Items[i])
			}
		}
		return kept
	})
}

// truth differs from Python's in that 0 is true.
func truth(v value.Value) bool { return typeName(v) == "number" || value.Truth(v) }

func compare(operator string, a, b value.Value) value.Value {
	sameType := typeName(a) == typeName(b)
	if operator == "==" || operator == "!=" {
		return value.Bool((sameType && value.Equal(a, b)) == (operator == "=="))
	}
	if !sameType || typeName(a) != "number" && typeName(a) != "string" {
		return value.None
	}
	order, _ := value.Compare(a, b)
	if order == 0 {
		return value.Bool(len(operator) == 2)
	}
	return value.Bool((order < 0) == (operator[0] == '<'))
}

func typeName(v value.Value) string {
	switch v.(type) {
	case value.Str:
		return "string"
	case value.Bool:
		return "boolean"
	case value.Int, value.BigInt, value.Float:
		return "number"
	case *value.List:
		return "array"
	case *value.Dict:
		return "object"
	case value.NoneType:
		return "null"
	}
	return v.Type()
}
