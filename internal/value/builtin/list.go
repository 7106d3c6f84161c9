package builtin

import (
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/value"
)

func listMethod(name string) method[*value.List] {
	switch name {
	case "append":
		return func(l *value.List, args value.Args) (value.Value, error) {
			p := Bind(args, 1, "object")
			return insert(l, &p, len(l.Items), p.Value(0, nil))
		}
	case "extend":
		return func(l *value.List, args value.Args) (value.Value, error) {
			p := Bind(args, 1, "iterable")
			items := p.Items(0)
			return insert(l, &p, len(l.Items), items...)
		}
	case "insert":
		return func(l *value.List, args value.Args) (value.Value, error) {
			p := Bind(args, 2, "index", "object")
			return insert(l, &p, clamp(p.NeedInt(0), len(l.Items)), p.Value(1, nil))
		}
	case "copy":
		return func(l *value.List, args value.Args) (value.Value, error) {
			return constant(args, &value.List{Items: slices.Clone(l.Items), Places: l.Places})
		}
	case "clear":
		return func(l *value.List, args value.Args) (value.Value, error) {
			return effect(args, func() { *l = value.List{} })
		}
	case "reverse":
		return func(l *value.List, args value.Args) (value.Value, error) {
			return effect(args, func() { slices.Reverse(l.Items); l.Places = nil })
		}
	case "pop":
		return listPop
	case "remove":
		return listRemove
	case "sort":
		return listSort
	case "index":
		return func(l *value.List, args value.Args) (value.Value, error) { return itemsIndex(l.Items, args) }
	case "count":
		return func(l *value.List, args value.Args) (value.Value, error) { return itemsCount(l.Items, args) }
	}
	return nil
}

// searchMethod finds the methods of a tuple.
func searchMethod(name string) method[[]value.Value] {
	switch name {
	case "index":
		return itemsIndex
	case "count":
		return itemsCount
	}
	return nil
}

// clamp turns a position that may count from the end into one from 0 to size.
func clamp(position, size int) int {
	if position < 0 {
		position += size
	}
	return min(max(position, 0), size)
}

func insert(list *value.List, p *Params, at int, items ...value.Value) (value.Value, error) {
	p.Fail(CheckItems(len(list.Items)+len(items), 1))
	if p.Err == nil {
		list.Items, list.Places = slices.Insert(list.Items, at, items...), nil
	}
	return p.Return(value.None)
}

// removeAt leaves no nil behind in the storage, which a running loop may still be reading.
func removeAt(list *value.List, i int) value.Value {
	removed := list.Items[i]
	list.Items, list.Places = append(list.Items[:i], list.Items[i+1:]...), nil
	return removed
}

func listPop(list *value.List, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "index")
	i, size := p.Int(0, -1), len(list.Items)
	switch {
	case p.Err != nil:
		return nil, p.Err
	case size == 0:
		return nil, errors.New("the list is empty")
	case i < -size || i >= size:
		return nil, fmt.Errorf("the index %d is out of range", i)
	}
	return removeAt(list, clamp(i, size)), nil
}

func listRemove(list *value.List, args value.Args) (value.Value, error) {
	given, err := args.Match(1, "value")
	if err != nil {
		return nil, err
	}
	i, err := position(list.Items, given[0])
	if err != nil {
		return nil, err
	}
	removeAt(list, i)
	return value.None, nil
}

func listSort(list *value.List, args value.Args) (value.Value, error) {
	if len(args.Positional) > 0 {
		return nil, errors.New("takes only the keywords 'key' and 'reverse'")
	}
	p := Bind(args, 0, "key", "reverse")
	key, callable := p.Value(0, nil).(value.Callable)
	if p.Given(0) && !callable {
		p.refuse(0, "a function")
	}
	sorted, err := Sorted(list.Items, func(item value.Value) (value.Value, error) {
		if !callable {
			return item, nil
		}
		return key.Call(value.Positional(item))
	}, p.Bool(1, false))
	p.Fail(err)
	if p.Err == nil {
		list.Items, list.Places = sorted, nil
	}
	return p.Return(value.None)
}

func position(items []value.Value, wanted value.Value) (int, error) {
	i := slices.IndexFunc(items, func(item value.Value) bool { return value.Equal(item, wanted) })
	if i < 0 {
		return 0, fmt.Errorf("%s is not in the list", value.Repr(wanted))
	}
	return i, nil
}

func itemsIndex(items []value.Value, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "value", "start", "stop")
	start, stop := clamp(p.Int(1, 0), len(items)), clamp(p.Int(2, len(items)), len(items))
	i, err := position(items[start:max(start, stop)], p.Value(0, nil))
	p.Fail(err)
	return p.Return(value.Int(start + i))
}

func itemsCount(items []value.Value, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "value")
	count := 0
	for _, item := range items {
		if value.Equal(item, p.Value(0, nil)) {
			count++
		}
	}
	return p.Return(value.Int(count))
}
