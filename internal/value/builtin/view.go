package builtin

import (
	"iter"
	"slices"

	"gosalt/internal/value"
)

// part is what a View shows of each entry.
type part string

const (
	keys   part = "keys"
	values part = "values"
	pairs  part = "items"
)

// View is the result of keys(), values() or items(). It follows later changes to its dict, and can
// be indexed like the list that Python 2 gave.
type View struct {
	dict *value.Dict
	part part
}

// Pairs returns dict.items().
func Pairs(dict *value.Dict) *View { return &View{dict, pairs} }

func (v *View) Type() string {
	if v.dict != nil && v.dict.Ordered {
		return "odict_" + string(v.part)
	}
	return "dict_" + string(v.part)
}

func (v *View) Len() int { return v.dict.Len() }

func (v *View) At(i int) value.Value {
	entry := v.dict.Entries()[i]
	switch v.part {
	case keys:
		return entry.Key
	case values:
		return entry.Value
	default:
		return value.NewTuple(entry.Key, entry.Value)
	}
}

// Values yields a snapshot, so a loop may change the dict.
func (v *View) Values() iter.Seq[value.Value] { return slices.Values(v.items()) }

func (v *View) items() []value.Value { return pick(span{0, 1, v.Len()}, v.At) }

func (v *View) Shown() (string, value.Value) { return v.Type(), value.NewList(v.items()...) }

// Keys and items compare as sets do.
func (v *View) Equal(other value.Value) bool {
	if v.part == values || !isSetLike(other) {
		return other == value.Value(v)
	}
	if view, ok := other.(*View); ok && v.part == pairs && view.part == pairs {
		return value.Equal(v.dict, view.dict)
	}
	mine, errMine := toSet(v)
	theirs, errTheirs := toSet(other)
	return errMine == nil && errTheirs == nil && value.Equal(mine, theirs)
}

func viewMethod(name string) method[*View] {
	if name != "isdisjoint" {
		return nil
	}
	return func(view *View, args value.Args) (value.Value, error) {
		set, err := toSet(view)
		if err != nil {
			return nil, err
		}
		return CallMethod(set, name, args)
	}
}
