package serializer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// tomlFormat sorts keys, and leaves out those that are None, for which TOML has no word.
type tomlFormat struct{}

func (*tomlFormat) Write(data value.Value) (string, error) {
	if _, ok := data.(*value.Dict); !ok {
		return "", args.Mismatch("a mapping", data)
	}
	native, err := toTOML(data, 0)
	if err != nil {
		return "", err
	}
	text, err := toml.Marshal(native)
	return strings.TrimSuffix(string(text), "\n"), err
}

func toTOML(data value.Value, depth int) (native any, err error) {
	if depth > value.MaxDepth {
		return nil, value.ErrTooDeep
	}
	switch data := data.(type) {
	case value.Bool, value.Int, value.Float, value.Str:
		return data, nil
	case tomlTime:
		return data.native, nil
	case *value.Dict:
		table := map[string]any{}
		for key, item := range data.All() {
			if !value.IsNone(item) && err == nil {
				table[value.Text(key)], err = toTOML(item, depth+1)
			}
		}
		return table, err
	case *value.List, *value.Tuple:
		items, _ := value.Items(data) // both have items
		array := make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			array[i], err = toTOML(items[i], depth+1)
		}
		return array, err
	}
	return nil, fmt.Errorf("TOML cannot hold a %s", data.Type())
}

func (*tomlFormat) Read(source *diag.Source) (value.Value, error) {
	table := map[string]any{}
	if err := toml.Unmarshal([]byte(source.Text), &table); err != nil {
		return nil, diag.At(diag.Pos{Source: source}, err)
	}
	return fromTOML(table), nil
}

// tomlTime carries a date or time of an existing file through a merge.
type tomlTime struct{ native any }

func (tomlTime) Type() string { return "datetime" }

func (t tomlTime) Equal(other value.Value) bool { return value.Value(t) == other }

func fromTOML(native any) value.Value {
	switch native := native.(type) {
	case bool:
		return value.Bool(native)
	case int64:
		return value.Int(native)
	case float64:
		return value.Float(native)
	case string:
		return value.Str(native)
	case []any:
		list := value.NewList()
		for _, item := range native {
			list.Append(fromTOML(item))
		}
		return list
	case map[string]any:
		table := value.NewDict()
		for _, key := range slices.Sorted(maps.Keys(native)) {
			table.With(key, fromTOML(native[key]))
		}
		return table
	}
	return tomlTime{native}
}
