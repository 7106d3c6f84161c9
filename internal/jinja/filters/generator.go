package filters

import (
	"iter"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// generator is the result of map, select and their like. As in Jinja it is always true, has no
// length, and gives each item once. It prints as a list, where Jinja prints its address.
type generator struct {
	items []value.Value
	// fault is a strict undefined value that fails the template if a reader gets past the items.
	fault *expr.Undefined
}

func (*generator) Type() string { return "generator" }

func (g *generator) Shown() (string, value.Value) { return "", value.NewList(g.items...) }

func (g *generator) Text() string {
	g.reachEnd()
	return value.Repr(g)
}

func (g *generator) Values() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for len(g.items) > 0 {
			item := g.items[0]
			g.items = g.items[1:]
			if !yield(item) {
				return
			}
		}
		g.reachEnd()
	}
}

func (g *generator) reachEnd() {
	if g.fault != nil {
		g.fault.Len()
	}
}

// step turns an item into another, or into nil to drop it.
type step func(value.Value) (value.Value, error)

// generate runs a step over the input at once, but holds a fault back until it is reached. So
// `users|selectattr('admin')|first` works, as in Jinja, although a later user lacks the key.
func generate(rt expr.Runtime, input value.Value, next step) (value.Value, error) {
	result := &generator{}
	if !value.Truth(input) {
		return result, nil
	}
	trap := rt.Undefined("").Trap
	if trap != nil && trap.Err != nil {
		return nil, trap.Err
	}
	if source, ok := input.(*generator); ok {
		input, result.fault = value.NewList(source.items...), source.fault
		*source = generator{}
	}
	items, err := builtin.Items(input)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		item, err := next(item)
		if trap != nil && trap.Err != nil {
			err, trap.Err = trap.Err, nil
		}
		switch {
		case err != nil && trap == nil:
			return nil, err
		case err != nil:
			result.fault = &expr.Undefined{Trap: trap, Explain: func() error { return err }}
			return result, nil
		case item != nil:
			result.items = append(result.items, item)
		}
	}
	return result, nil
}
