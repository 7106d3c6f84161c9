package modules

import (
	"bytes"
	"errors"
	"io/fs"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// ArgumentsOf reads a call as YAML spells it: a list whose mappings hold the keywords, or one mapping,
// or one positional argument.
func ArgumentsOf(written value.Value) value.Args {
	items := []value.Value{written}
	if list, ok := written.(*value.List); ok {
		items = list.Items
	} else if value.IsNone(written) {
		items = nil
	}
	arguments := value.Args{Keywords: value.NewDict()}
	for _, item := range items {
		keywords, ok := item.(*value.Dict)
		if !ok {
			arguments.Positional = append(arguments.Positional, item)
		}
		for _, entry := range keywords.Entries() {
			arguments.Keywords.Put(entry)
		}
	}
	return arguments
}

// OldAndNew is Salt's account of one thing that changed.
func OldAndNew(old, now value.Value) *value.Dict {
	return value.NewDict().With("old", old).With("new", now)
}

// ReadMapping reads a YAML mapping from a machine. A file that is missing or empty holds nothing.
func ReadMapping(view host.FileView, path host.Path) (*value.Dict, error) {
	data, err := host.ReadFile(view, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	source, err := diag.ScanSource(bytes.NewReader(data), string(path))
	if err != nil {
		return nil, err
	}
	return config.ParseMapping(source)
}
