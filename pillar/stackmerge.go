package pillar

import (
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// strategyKey names how a mapping of a stack merges or, in its first item, a list.
const strategyKey = value.Str("__")

type strategy string

const (
	mergeLast  strategy = "merge-last"
	mergeFirst strategy = "merge-first"
	overwrite  strategy = "overwrite"
	remove     strategy = "remove"
)

// takeStrategy removes the mark from a mapping or a list.
func takeStrategy(data value.Value) (strategy, error) {
	var mark value.Entry
	switch data := data.(type) {
	case *value.Dict:
		mark = data.Entry(strategyKey)
		data.Delete(strategyKey)
	case *value.List:
		if data.Len() > 0 {
			first, _ := data.Items[0].(*value.Dict)
			mark = first.Entry(strategyKey)
		}
		if mark.Key != nil {
			*data = value.List{Items: data.Items[1:]}
		}
	}
	if mark.Key == nil {
		return mergeLast, nil
	}
	chosen := strategy(value.Text(mark.Value))
	if !slices.Contains([]strategy{mergeLast, mergeFirst, overwrite, remove}, chosen) {
		return "", diag.Errorf(mark.Pos, "there is no strategy %s", chosen).
			Note("use merge-last, merge-first, overwrite or remove")
	}
	return chosen, nil
}

// dropMarks is for data that has nothing to merge with.
func dropMarks(data value.Value) error {
	if _, err := takeStrategy(data); err != nil {
		return err
	}
	mapping, _ := data.(*value.Dict)
	for _, item := range mapping.All() {
		if err := dropMarks(item); err != nil {
			return err
		}
	}
	return nil
}

// stackMappings owns both of its arguments.
func stackMappings(below, above *value.Dict) (*value.Dict, error) {
	chosen, err := takeStrategy(above)
	if err != nil {
		return nil, err
	}
	if chosen == overwrite {
		return above, dropMarks(above)
	}
	for _, entry := range above.Entries() {
		old := below.Entry(entry.Key)
		switch {
		case chosen == remove:
			below.Delete(entry.Key)
			continue
		case chosen == mergeFirst && old.Key != nil:
			if err := dropMarks(entry.Value); err != nil {
				return nil, err
			}
			entry.Pos = old.Pos
			entry.Value, err = stackValues(entry.Value, old.Value)
		default:
			entry.Value, err = stackValues(old.Value, entry.Value)
		}
		if err != nil {
			return nil, err
		}
		below.Put(entry)
	}
	return below, nil
}

func stackValues(below, above value.Value) (value.Value, error) {
	switch above := above.(type) {
	case *value.Dict:
		if below, ok := below.(*value.Dict); ok {
			return stackMappings(below, above)
		}
	case *value.List:
		if below, ok := below.(*value.List); ok {
			return stackLists(below, above)
		}
	}
	return above, dropMarks(above)
}

func stackLists(below, above *value.List) (value.Value, error) {
	chosen, err := takeStrategy(above)
	if err != nil {
		return nil, err
	}
	switch chosen {
	case overwrite:
		return above, nil
	case remove:
		isRemoved := func(item value.Value) bool { return value.Contains(above.Items, item) }
		return value.NewList(slices.DeleteFunc(slices.Clone(below.Items), isRemoved)...), nil
	case mergeFirst:
		return value.NewList(slices.Concat(above.Items, below.Items)...), nil
	}
	return value.NewList(slices.Concat(below.Items, above.Items)...), nil
}
