package serializer

import (
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// tomlFormat leaves out the keys that are None, for which TOML has no word.
type tomlFormat struct{}

func (*tomlFormat) Write(data value.Value) (string, error) {
	table, ok := data.(*value.Dict)
	if !ok {
		return "", args.Mismatch("a mapping", data)
	}
	var writer tomlWriter
	writer.tree(tomlTable{Dict: table}, true)
	return writer.text.String(), writer.err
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
