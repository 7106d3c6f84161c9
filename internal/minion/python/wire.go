package python

import (
	"encoding/base64"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// A message is one line of JSON. Its objects have one key, which names a type that JSON lacks: even a
// dict travels as {"dict": [key, value, ...]}, since its keys need not be text. runtime/wire.py is the
// other end.

const (
	dateLayout = "2006-01-02"
	timeLayout = "2006-01-02T15:04:05.000000"
	zoneLayout = timeLayout + "-07:00"
)

var errMalformed = errors.New("python3 sent a malformed message")

func marshal(message value.Value) ([]byte, error) {
	tagged, err := tag(message, 0)
	if err != nil {
		return nil, err
	}
	line, err := pyjson.Append(nil, tagged, pyjson.Options{})
	return append(line, '\n'), err
}

func tag(v value.Value, depth int) (value.Value, error) {
	switch v := v.(type) {
	case nil, value.NoneType, value.Bool, value.Int, value.BigInt, value.Float:
		return value.OrNone(v), nil
	case value.Str:
		if utf8.ValidString(string(v)) {
			return v, nil
		}
		return tagBytes("str", string(v)), nil
	case value.Bytes:
		return tagBytes("bytes", string(v)), nil
	case value.Time:
		return tagTime(v), nil
	case *value.Dict:
		flat := make([]value.Value, 0, 2*v.Len())
		for key, item := range v.All() {
			flat = append(flat, key, item)
		}
		return tagItems("dict", flat, depth)
	case *value.Tuple, *value.Set:
		items, _ := value.Items(v)
		return tagItems(v.Type(), items, depth)
	case interface{ reference() []value.Value }:
		return tagItems("object", v.reference(), depth)
	case value.HasText:
		return tag(value.Str(v.Text()), depth)
	}
	items, err := value.Items(v)
	if err != nil {
		return nil, fmt.Errorf("cannot pass a %s to Python", v.Type())
	}
	return tagItems("list", items, depth)
}

func tagBytes(name, data string) value.Value {
	return value.NewDict().With(name, value.Str(base64.StdEncoding.EncodeToString([]byte(data))))
}

func tagTime(moment value.Time) value.Value {
	layout := timeLayout
	if moment.DateOnly {
		layout = dateLayout
	} else if moment.Zoned {
		layout = zoneLayout
	}
	return value.NewDict().With(moment.Type(), value.Str(moment.Format(layout)))
}

func tagItems(name string, items []value.Value, depth int) (value.Value, error) {
	if depth >= value.MaxDepth/2 { // each level takes two of JSON's
		return nil, errors.New("cannot pass data to Python that is nested so deeply, or holds itself")
	}
	tagged := make([]value.Value, len(items))
	for i, item := range items {
		var err error
		if tagged[i], err = tag(item, depth+1); err != nil {
			return nil, err
		}
	}
	return value.NewDict().With(name, value.NewList(tagged...)), nil
}

func unmarshal(line []byte, from *origin) (value.Value, error) {
	tagged, err := pyjson.Load(&diag.Source{Text: string(line)})
	if err != nil {
		return nil, errMalformed // the fault would quote the line, which may hold secrets
	}
	return untag(tagged, from)
}

func untag(v value.Value, from *origin) (value.Value, error) {
	object, ok := v.(*value.Dict)
	if !ok {
		return v, nil
	}
	if object.Len() != 1 {
		return nil, errMalformed
	}
	entry := object.Entries()[0]
	if list, ok := entry.Value.(*value.List); ok {
		return untagItems(value.Text(entry.Key), list.Items, from)
	}
	switch name, text := value.Text(entry.Key), value.Text(entry.Value); name {
	case "str":
		data, err := base64.StdEncoding.DecodeString(text)
		return value.Str(data), err
	case "bytes":
		data, err := base64.StdEncoding.DecodeString(text)
		return value.Bytes(data), err
	case "date", "datetime":
		for _, layout := range []string{dateLayout, timeLayout, zoneLayout} {
			if moment, err := time.Parse(layout, text); err == nil {
				return value.Time{Time: moment, DateOnly: layout == dateLayout, Zoned: layout == zoneLayout}, nil
			}
		}
	}
	return nil, errMalformed
}

func untagItems(name string, items []value.Value, from *origin) (_ value.Value, err error) {
	for i, item := range items {
		if items[i], err = untag(item, from); err != nil {
			return nil, err
		}
		if isKey := name == "set" || name == "dict" && i%2 == 0; isKey && !value.Hashable(items[i]) {
			return nil, fmt.Errorf("cannot take a %s from Python as a key", items[i].Type())
		}
	}
	switch {
	case name == "list":
		return value.NewList(items...), nil
	case name == "tuple":
		return value.NewTuple(items...), nil
	case name == "namedtuple" && len(items) > 0:
		fields, _ := value.Items(items[0])
		if len(fields) != len(items)-1 {
			return nil, errMalformed
		}
		return &value.Tuple{Items: items[1:], Fields: value.Texts(fields)}, nil
	case name == "object":
		return newObject(from, items)
	case name == "set":
		return value.NewSet(items...), nil
	case name != "dict" || len(items)%2 != 0:
		return nil, errMalformed
	}
	dict := value.NewDict()
	for i := 0; i < len(items); i += 2 {
		dict.Set(items[i], items[i+1])
	}
	return dict, nil
}
