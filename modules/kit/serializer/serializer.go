// Package serializer writes and reads data in the formats of Salt's serializers.
package serializer

import (
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// Format is a serializer: a struct of its options.
type Format interface {
	// Write leaves out the last newline.
	Write(value.Value) (string, error)
	Read(*diag.Source) (value.Value, error)
}

// New binds a format's options. With unicode, it leaves non-ASCII text unescaped by default.
func New(name string, unicode bool, options []*value.Dict) (chosen Format, err error) {
	switch name = strings.ToLower(name); name {
	case "yaml":
		chosen = &yamlFormat{AllowUnicode: unicode}
	case "json":
		chosen = &jsonFormat{ASCII: !unicode}
	case "toml":
		chosen = &tomlFormat{}
	case "configparser":
		chosen = &iniFormat{}
	case "keyvalue":
		chosen = &keyValueFormat{}
	case "python", "msgpack", "plist", "yamlex":
		return nil, fmt.Errorf("the %s serializer is %w", name, args.ErrUnsupported)
	default:
		return nil, fmt.Errorf("the %s serializer could not be found; use yaml, json, toml, configparser or keyvalue", name)
	}
	keywords := value.NewDict()
	for _, option := range options {
		value.Update(keywords, option, false)
	}
	return chosen, args.Bind(chosen, value.Args{Keywords: keywords})
}

type yamlFormat struct {
	Flow          value.Value `salt:"default_flow_style" default:"false"`
	Style         string      `salt:"default_style"`
	Indent        int         `salt:"indent"`
	Width         int         `salt:"width"`
	AllowUnicode  bool        `salt:"allow_unicode"`
	SortKeys      bool        `salt:"sort_keys" default:"true"`
	ExplicitStart bool        `salt:"explicit_start"`
	ExplicitEnd   bool        `salt:"explicit_end"`
}

func (f *yamlFormat) Write(data value.Value) (string, error) {
	options := pyyaml.Options{
		Indent: f.Indent, Width: f.Width, AllowUnicode: f.AllowUnicode, KeepOrder: !f.SortKeys,
		ExplicitStart: f.ExplicitStart, ExplicitEnd: f.ExplicitEnd,
	}
	if value.IsNone(f.Flow) {
		options.Layout = pyyaml.Auto
	} else if value.Truth(f.Flow) {
		options.Layout = pyyaml.Flow
	}
	if f.Style != "" {
		options.Style = pyyaml.Style(f.Style[0])
	}
	text, err := pyyaml.Dump(unordered(data), options)
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n...\n"), "\n"), err
}

func (*yamlFormat) Read(source *diag.Source) (value.Value, error) {
	return pyyaml.Load(source, pyyaml.Reclass)
}

// unordered returns a copy of data whose mappings all sort, as those of this serializer do.
func unordered(data value.Value) value.Value {
	var visit func(value.Value, int)
	visit = func(item value.Value, depth int) {
		if depth > value.MaxDepth {
			return
		}
		switch item := item.(type) {
		case *value.Dict:
			item.Ordered = false
			for _, member := range item.All() {
				visit(member, depth+1)
			}
		case *value.List:
			for _, member := range item.Items {
				visit(member, depth+1)
			}
		}
	}
	data = value.DeepCopy(data)
	visit(data, 0)
	return data
}

type jsonFormat struct {
	Indent     value.Value `salt:"indent" default:"2"`
	Separators []string    `salt:"separators"`
	SortKeys   bool        `salt:"sort_keys" default:"true"`
	ASCII      bool        `salt:"ensure_ascii"`
}

func (f *jsonFormat) Write(data value.Value) (string, error) {
	options := pyjson.Options{SortKeys: f.SortKeys, ASCII: f.ASCII, ItemSeparator: ",", KeySeparator: ": ", Multiline: !value.IsNone(f.Indent)}
	if spaces, ok := value.AsInt(f.Indent); ok {
		options.Indent = int(spaces)
	} else if options.Multiline {
		options.IndentText = value.Text(f.Indent)
	}
	if len(f.Separators) == 2 {
		options.ItemSeparator = f.Separators[0]
		options.KeySeparator = f.Separators[1]
	} else if f.Separators != nil {
		return "", errors.New("separators takes two texts: one after an item and one after a key")
	}
	text, err := pyjson.Append(nil, data, options)
	return string(text), err
}

func (*jsonFormat) Read(source *diag.Source) (value.Value, error) { return pyjson.Load(source) }
