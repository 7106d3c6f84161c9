package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Shape is what the setting simulate:resources needs to know of a Kind.
type Shape struct {
	Kind       string
	Prunable   bool
	properties reflect.Type
}

func (k Kind[T]) Shape() Shape {
	return Shape{Kind: k.Name, Prunable: k.Prunable, properties: reflect.TypeFor[T]()}
}

// InFiles is the Shape of records that a simulation follows through their files, such as cron jobs.
func InFiles(kind string) Shape { return Shape{Kind: kind} }

// IsInFiles reports whether the shape is from InFiles.
func (s Shape) IsInFiles() bool { return s.properties == nil }

// Encode checks a record as a user wrote it, and returns its JSON.
func (s Shape) Encode(given value.Value) ([]byte, error) {
	target := reflect.New(s.properties)
	if err := fill(target.Elem(), given); err != nil {
		return nil, err
	}
	return json.Marshal(target.Interface())
}

func fill(target reflect.Value, given value.Value) error {
	if value.IsNone(given) {
		return nil
	}
	switch target.Kind() {
	case reflect.Struct:
		return fillStruct(target, given)
	case reflect.Slice:
		return fillSlice(target, given)
	case reflect.Map:
		return fillMap(target, given)
	case reflect.String:
		// YAML has lost their spelling: 1.10 is 1.1, and yes is True.
		switch given.(type) {
		case value.Bool, value.Float:
			return fmt.Errorf("expected text, but YAML reads this as %s; put it in quotes", value.Text(given))
		}
	}
	return args.Decode(target.Addr().Interface(), given)
}

// fillSlice takes a lone item for a list of one.
func fillSlice(target reflect.Value, given value.Value) error {
	list, ok := given.(*value.List)
	if !ok {
		list = value.NewList(given)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(list.Items), len(list.Items)))
	for i, item := range list.Items {
		if err := fill(target.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func fillMap(target reflect.Value, given value.Value) error {
	var entries *value.Dict
	if err := args.Decode(&entries, given); err != nil {
		return err
	}
	target.Set(reflect.MakeMap(target.Type()))
	for key, item := range entries.All() {
		element := reflect.New(target.Type().Elem()).Elem()
		if err := fill(element, item); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(value.Text(key)).Convert(target.Type().Key()), element)
	}
	return nil
}

func fillStruct(target reflect.Value, given value.Value) error {
	var properties *value.Dict
	if err := args.Decode(&properties, given); err != nil {
		return err
	}
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(target.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields[name] = target.FieldByIndex(field.Index)
		}
	}
	for _, entry := range properties.Entries() {
		name := value.Text(entry.Key)
		field, known := fields[name]
		if !known {
			return diag.Errorf(entry.Pos, "unknown property %s", name).Suggest(name, maps.Keys(fields))
		}
		if err := fill(field, entry.Value); err != nil {
			return diag.Errorf(entry.Pos, "%s: %w", name, err)
		}
	}
	return nil
}
