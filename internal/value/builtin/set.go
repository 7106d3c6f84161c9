package builtin

import (
	"errors"
	"slices"
	"strings"

	"gosalt/internal/value"
)

func setMethod(name string) method[*value.Set] {
	switch name {
	case "add", "discard", "remove":
		return func(s *value.Set, args value.Args) (value.Value, error) { return changeMember(s, name, args) }
	case "pop":
		return setPop
	case "copy":
		return func(s *value.Set, args value.Args) (value.Value, error) { return constant(args, value.DeepCopy(s)) }
	case "clear":
		return func(s *value.Set, args value.Args) (value.Value, error) {
			return effect(args, func() { *s = value.Set{} })
		}
	case "union", "intersection", "difference", "symmetric_difference":
		return func(s *value.Set, args value.Args) (value.Value, error) { return combineSets(s, name, args) }
	case "update", "intersection_update", "difference_update", "symmetric_difference_update":
		return func(s *value.Set, args value.Args) (value.Value, error) {
			combined, err := combineSets(s, strings.TrimSuffix(name, "_update"), args)
			if err != nil {
				return nil, err
			}
			*s = value.Set{}
			for member := range combined.Values() {
				s.Add(member)
			}
			return value.None, nil
		}
	case "issubset", "issuperset", "isdisjoint":
		return func(s *value.Set, args value.Args) (value.Value, error) { return relateSets(s, name, args) }
	}
	return nil
}

func isSetView(v value.Value) bool {
	view, ok := v.(*View)
	return ok && view.part != values
}

func isSetLike(v value.Value) bool {
	_, ok := v.(*value.Set)
	return ok || isSetView(v)
}

// toSet is Python's set(v).
func toSet(v value.Value) (*value.Set, error) {
	items, err := Items(v)
	set := value.NewSet()
	for _, item := range items {
		member, err := Key(item)
		if err != nil {
			return nil, err
		}
		set.Add(member)
	}
	return set, err
}

func subtractSets(a, b value.Value) (value.Value, error) {
	set, err := toSet(a)
	if err != nil {
		return nil, err
	}
	return combineSets(set, "difference", value.Positional(b))
}

// sift returns the members of set that other holds, or those that it lacks.
func sift(set, other *value.Set, held bool) []value.Value {
	return slices.DeleteFunc(slices.Collect(set.Values()), func(member value.Value) bool { return other.Has(member) != held })
}

func combineSets(set *value.Set, operation string, args value.Args) (*value.Set, error) {
	if args.Keywords.Len() > 0 {
		return nil, errors.New("takes no keywords")
	}
	result := value.DeepCopy(set)
	for _, operand := range args.Positional {
		other, err := toSet(operand)
		if err != nil {
			return nil, err
		}
		switch operation {
		case "intersection":
			result = value.NewSet(sift(result, other, true)...)
		case "difference":
			result = value.NewSet(sift(result, other, false)...)
		case "symmetric_difference":
			result = value.NewSet(append(sift(result, other, false), sift(other, result, false)...)...)
		default:
			for member := range other.Values() {
				result.Add(member)
			}
		}
	}
	return result, nil
}

func relateSets(set *value.Set, relation string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "other")
	other, err := toSet(p.Value(0, nil))
	p.Fail(err)
	if p.Err != nil {
		return nil, p.Err
	}
	if relation == "issuperset" {
		set, other = other, set
	}
	return value.Bool(len(sift(set, other, relation == "isdisjoint")) == 0), nil
}

func changeMember(set *value.Set, change string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "element")
	member, err := Key(p.Value(0, nil))
	switch p.Fail(err); {
	case p.Err != nil:
	case change == "add":
		set.Add(member)
	case !set.Remove(member) && change == "remove":
		p.Fail(missingKey(member))
	}
	return p.Return(value.None)
}

func setPop(set *value.Set, args value.Args) (value.Value, error) {
	if _, err := args.Match(0); err != nil {
		return nil, err
	}
	for member := range set.Values() {
		set.Remove(member)
		return member, nil
	}
	return nil, errors.New("the set is empty")
}
