package args

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/value"
)

// Decode reads one value into target, a pointer to any type that a field may have.
func Decode(target any, given value.Value) error {
	return decode(reflect.ValueOf(target).Elem(), given)
}

func decode(field reflect.Value, given value.Value) error {
	switch target := field.Addr().Interface().(type) {
	case Decoder:
		return target.DecodeArg(given)
	case *value.Value:
		*target = given
		return nil
	case **value.Dict:
		dict, ok := given.(*value.Dict)
		if !ok {
			return Mismatch("a mapping", given)
		}
		*target = dict
		return nil
	case *time.Duration:
		seconds, err := number(given)
		*target = time.Duration(seconds * float64(time.Second))
		return err
	}
	return decodeKind(field, given)
}

func decodeKind(field reflect.Value, given value.Value) error {
	switch field.Kind() {
	case reflect.String:
		text, err := Text(given)
		field.SetString(text)
		return err
	case reflect.Bool:
		truth, err := boolean(given)
		field.SetBool(truth)
		return err
	case reflect.Int, reflect.Int64:
		whole, err := integer(given)
		field.SetInt(whole)
		return err
	case reflect.Float64:
		fraction, err := number(given)
		field.SetFloat(fraction)
		return err
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return decode(field.Elem(), given)
	case reflect.Slice:
		return decodeSlice(field, given)
	}
	panic("args: no decoding for " + field.Type().String())
}

func decodeSlice(field reflect.Value, given value.Value) error {
	items := []value.Value{given}
	switch given.(type) {
	case *value.List, *value.Tuple, value.Iterable:
		items, _ = value.Items(given)
	}
	field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(field.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

// Mismatch is the error for a value of the wrong type. It leaves the value out, as that may be secret.
func Mismatch(wanted string, given value.Value) error {
	got := "a " + given.Type()
	switch given.(type) {
	case value.NoneType:
		got = "nothing"
	case value.Str:
		got = "other text"
	case value.Int:
		got = "a number"
	case *value.Dict:
		got = "a mapping"
	}
	return fmt.Errorf("expected %s, but got %s", wanted, got)
}

// Text reads any scalar as text, since YAML types what its author meant as a name.
func Text(given value.Value) (string, error) {
	switch given := given.(type) {
	case value.Bytes:
		return string(given), nil
	case value.NoneType, *value.List, *value.Tuple, *value.Dict, *value.Set:
		return "", Mismatch("text", given)
	}
	return value.Text(given), nil
}

// boolean reads a quoted "false" as false; to Salt any text is true, which nobody intends.
func boolean(given value.Value) (bool, error) {
	text, ok := given.(value.Str)
	if !ok {
		return value.Truth(given), nil
	}
	switch strings.ToLower(string(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "none", "":
		return false, nil
	}
	return false, Mismatch("true or false", given)
}

func integer(given value.Value) (int64, error) {
	whole, err := strconv.ParseInt(strings.TrimSuffix(value.Text(given), ".0"), 10, 64)
	if err != nil {
		return 0, Mismatch("a whole number", given)
	}
	return whole, nil
}

func number(given value.Value) (float64, error) {
	fraction, err := strconv.ParseFloat(value.Text(given), 64)
	if err != nil {
		return 0, Mismatch("a number", given)
	}
	return fraction, nil
}

// parseDefault types a default tag. Fields of a fixed type convert text themselves.
func parseDefault(text string, fieldType reflect.Type) value.Value {
	if fieldType.Kind() != reflect.String {
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.Int(whole)
		}
		if text == "true" || text == "false" {
			return value.Bool(text == "true")
		}
	}
	return value.Str(text)
}
