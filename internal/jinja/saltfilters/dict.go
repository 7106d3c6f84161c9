package saltfilters

import (
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/py/jmespath"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func dictFilters() table {
	return table{
		"traverse":              define(traverse, "data key", "default delimiter"),
		"json_query":            define(jsonQuery, "data expr", ""),
		"compare_dicts":         define(compareDicts, "old new", ""),
		"to_entries":            unary(toEntries),
		"from_entries":          define(fromEntries, "entries", ""),
		"mysql_to_dict":         define(mysqlToDict, "data key", ""),
		"set_dict_key_value":    editAtKey(""),
		"update_dict_key_value": editAtKey("update"),
		"append_dict_key_value": editAtKey("append"),
		"extend_dict_key_value": editAtKey("extend"),
	}
}

// needDict returns parameter i, which must be a mapping.
func needDict(p *params, i int) *value.Dict {
	dict, ok := p.Value(i, nil).(*value.Dict)
	if !ok {
		p.Fail(fmt.Errorf("takes a mapping, not '%s'", p.Value(i, value.None).Type()))
		return value.NewDict()
	}
	return dict
}

var errEmptyDelimiter = errors.New("the delimiter is empty")

func traverse(p *params) (value.Value, error) {
	delimiter, found := p.Str(3, ":"), input(p)
	switch key := builtin.Plain(p.Value(1, nil)).(type) {
	case value.Str, value.Int:
		if delimiter == "" {
			return nil, errEmptyDelimiter
		}
		found = value.Lookup(found, value.Text(key), delimiter)
	default:
		const neverInKeys = "\xff"
		for _, step := range p.Items(1) {
			found = value.Lookup(found, value.Text(step), neverInKeys)
		}
	}
	if found == nil {
		return p.Value(2, value.None), nil
	}
	return found, nil
}

func jsonQuery(p *params) (value.Value, error) { return jmespath.Search(p.NeedStr(1), input(p)) }

func compareDicts(p *params) (value.Value, error) {
	before, after, changes := needDict(p, 0), needDict(p, 1), value.NewDict()
	for key, old := range before.All() {
		if current := after.Get(key); current == nil {
			changes.Set(key, value.NewDict().With("new", value.Str("")).With("old", old))
		} else if !value.Equal(old, current) {
			changes.Set(key, value.NewDict().With("old", old).With("new", current))
		}
	}
	for key, current := range after.All() {
		if before.Get(key) == nil {
			changes.Set(key, value.NewDict().With("old", value.Str("")).With("new", current))
		}
	}
	return changes, nil
}

// mysqlToDict reads the lines of a table that mysql drew, and files each row under one of its columns.
func mysqlToDict(p *params) (value.Value, error) {
	rows, keyColumn := value.NewDict(), p.Value(1, nil)
	var headers []string
	for _, line := range value.Texts(p.Items(0)) {
		if line == "" || line[0] == '+' {
			continue
		}
		cells := strings.Split(line, "|")
		if len(headers) < 2 {
			headers = cells
			continue
		}
		if len(cells) < len(headers)-1 {
			return nil, errors.New("a row has fewer cells than the header")
		}
		row := value.NewDict()
		for i := 1; i < len(headers)-1; i++ {
			cell, _ := toNumber(value.Str(strings.TrimSpace(cells[i])))
			row.With(strings.TrimSpace(headers[i]), cell)
		}
		if row.Get(keyColumn) == nil {
			return nil, fmt.Errorf("there is no column %s", value.Repr(keyColumn))
		}
		rows.Set(row.Get(keyColumn), row)
	}
	return rows, nil
}

// editAtKey makes a filter that calls a method on what lies at a path, or without one replaces it.
// It changes its input, and creates what is missing on the way.
func editAtKey(method string) expr.Filter {
	return define(func(p *params) (value.Value, error) {
		root, keys, item, delimiter, ordered := needDict(p, 0), p.NeedStr(1), p.Value(2, nil), p.Str(3, ":"), p.Bool(4, false)
		if p.Err != nil || delimiter == "" {
			return nil, errEmptyDelimiter
		}
		steps := strings.Split(keys, delimiter)
		parent, last := root, steps[len(steps)-1]
		for _, step := range steps[:len(steps)-1] {
			child, ok := parent.Field(step).(*value.Dict)
			if !ok {
				child = &value.Dict{Ordered: ordered}
				parent.With(step, child)
			}
			parent = child
		}
		switch target := parent.Field(last); {
		case method == "":
			parent.With(last, item)
			return root, nil
		case value.IsNone(target) && method == "update":
			parent.With(last, &value.Dict{Ordered: ordered})
		case value.IsNone(target):
			parent.With(last, value.NewList())
		case !builtin.HasMethod(target, method):
			return nil, fmt.Errorf("cannot %s the %s at %s", method, target.Type(), keys)
		}
		target := parent.Field(last)
		if _, err := builtin.CallMethod(target, method, value.Positional(item)); err != nil {
			const misfit = "Cannot %s <class '%s'> with a <class '%s'>. (%w)"
			return nil, fmt.Errorf(misfit, method, target.Type(), item.Type(), err) //nolint:staticcheck // Salt's words
		}
		return root, nil
	}, "in_dict keys value", "delimiter ordered_dict")
}

func toEntries(data value.Value) (value.Value, error) {
	entries := value.NewList()
	add := func(key, item value.Value) { entries.Append(value.NewDict().With("key", key).With("value", item)) }
	switch data := data.(type) {
	case *value.Dict:
		for key, item := range data.All() {
			add(key, item)
		}
	case *value.List:
		for i, item := range data.Items {
			add(value.Int(i), item)
		}
	default:
		return nil, fmt.Errorf("takes a mapping or a list, not '%s'", data.Type())
	}
	return entries, nil
}

// fromEntries takes key, name and value in any case. As in Salt, it drops an entry whose key is false.
func fromEntries(p *params) (value.Value, error) {
	joined := value.NewDict()
	for _, item := range p.Items(0) {
		entry, ok := item.(*value.Dict)
		if !ok {
			return nil, fmt.Errorf("takes a list of mappings, not of '%s'", item.Type())
		}
		fields := value.NewDict()
		for name, field := range entry.All() {
			fields.With(strings.ToLower(value.Text(name)), field)
		}
		key := fields.Field("key")
		if !value.Truth(key) {
			key = fields.Field("name")
		}
		if value.Truth(key) {
			joined.Set(key, value.OrNone(fields.Field("value")))
		}
	}
	return joined, nil
}
