package builtin

import (
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/value"
)

func dictMethod(dict *value.Dict, name string) method[*value.Dict] {
	switch name {
	case "get":
		return dictGet
	case "items", "iteritems":
		return func(d *value.Dict, args value.Args) (value.Value, error) { return constant(args, &View{d, pairs}) }
	case "keys", "iterkeys":
		return func(d *value.Dict, args value.Args) (value.Value, error) { return constant(args, &View{d, keys}) }
	case "values", "itervalues":
		return func(d *value.Dict, args value.Args) (value.Value, error) { return constant(args, &View{d, values}) }
	case "copy":
		return func(d *value.Dict, args value.Args) (value.Value, error) { return constant(args, d.Copy()) }
	case "clear":
		return func(d *value.Dict, args value.Args) (value.Value, error) { return effect(args, d.Clear) }
	case "update":
		return func(d *value.Dict, args value.Args) (value.Value, error) { return value.None, UpdateDict(d, args) }
	case "has_key":
		return dictHasKey
	case "pop":
		return dictPop
	case "popitem":
		return dictPopItem
	case "setdefault":
		return dictSetDefault
	case "fromkeys":
		return dictFromKeys
	case "move_to_end":
		if dict != nil && dict.Ordered {
			return dictMoveToEnd
		}
	}
	return nil
}

// keyAndDefault reads the arguments (key, default=nil). The usual calls allocate nothing.
func keyAndDefault(args value.Args) (key, fallback value.Value, err error) {
	given := args.Positional
	if args.Keywords != nil || len(given) == 0 || len(given) > 2 {
		if given, err = args.Match(1, "key", "default"); err != nil {
			return nil, nil, err
		}
	}
	if len(given) == 2 {
		fallback = given[1]
	}
	key, err = Key(given[0])
	return key, fallback, err
}

func dictGet(dict *value.Dict, args value.Args) (value.Value, error) {
	key, fallback, err := keyAndDefault(args)
	if err != nil {
		return nil, err
	}
	if found := dict.Get(key); found != nil {
		return found, nil
	}
	return value.OrNone(fallback), nil
}

func dictHasKey(dict *value.Dict, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "key")
	found, err := Contains(dict, p.Value(0, value.None))
	p.Fail(err)
	return p.Return(value.Bool(found))
}

func dictPop(dict *value.Dict, args value.Args) (value.Value, error) {
	key, fallback, err := keyAndDefault(args)
	if err != nil {
		return nil, err
	}
	if removed := dict.Delete(key); removed != nil {
		return removed, nil
	}
	if fallback == nil {
		return nil, missingKey(key)
	}
	return fallback, nil
}

func missingKey(key value.Value) error { return fmt.Errorf("there is no key %s", value.Repr(key)) }

func dictPopItem(dict *value.Dict, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "last")
	entries := dict.Entries()
	if len(entries) == 0 {
		p.Fail(errors.New("the dict is empty"))
	}
	if p.Err != nil {
		return nil, p.Err
	}
	key := entries[0].Key
	if p.Bool(0, true) {
		key = entries[len(entries)-1].Key
	}
	return value.NewTuple(key, dict.Delete(key)), nil
}

func dictSetDefault(dict *value.Dict, args value.Args) (value.Value, error) {
	key, fallback, err := keyAndDefault(args)
	if err != nil {
		return nil, err
	}
	if dict.Get(key) == nil {
		dict.Set(key, value.OrNone(fallback))
	}
	return dict.Get(key), nil
}

func dictFromKeys(model *value.Dict, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "iterable", "value")
	dict := &value.Dict{Ordered: model != nil && model.Ordered}
	for _, item := range p.Items(0) {
		key, err := Key(item)
		if err != nil {
			return nil, err
		}
		dict.Set(key, p.Value(1, value.None))
	}
	return p.Return(dict)
}

func dictMoveToEnd(dict *value.Dict, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "key", "last")
	key := Plain(p.Value(0, value.None))
	if Index(dict, key) == nil {
		p.Fail(missingKey(key))
	}
	if p.Err != nil {
		return nil, p.Err
	}
	order := []value.Entry{dict.Entry(key)}
	dict.Delete(key)
	if !p.Bool(1, true) {
		order = slices.Concat(order, dict.Entries())
		dict.Clear()
	}
	for _, entry := range order {
		dict.Put(entry)
	}
	return value.None, nil
}

// UpdateDict is dict.update(args): a mapping or pairs, and then keywords. On a new dict it is dict(args).
func UpdateDict(dict *value.Dict, args value.Args) error {
	if len(args.Positional) > 1 {
		return fmt.Errorf("takes at most 1 argument, but got %d", len(args.Positional))
	}
	for _, source := range args.Positional {
		entries, err := entriesOf(source)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			dict.Put(entry)
		}
	}
	for _, entry := range args.Keywords.Entries() {
		dict.Put(entry)
	}
	return nil
}

func entriesOf(source value.Value) ([]value.Entry, error) {
	if dict, ok := source.(*value.Dict); ok {
		return dict.Entries(), nil
	}
	items, err := Items(source)
	entries := make([]value.Entry, len(items))
	for i, item := range items {
		pair, err := Items(item)
		if err != nil || len(pair) != 2 {
			return nil, fmt.Errorf("item %d of the '%s' is not a pair of a key and a value", i, source.Type())
		}
		if entries[i].Key, err = Key(pair[0]); err != nil {
			return nil, err
		}
		entries[i].Value = pair[1]
	}
	return entries, err
}
