package builtin

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/value"
)

// Sequence is a type of another package, such as a range, that is indexed and sliced as a list is.
type Sequence interface {
	value.Sized
	// At returns item i, which is from 0 to Len()-1.
	At(i int) value.Value
}

// Len is Python's len().
func Len(v value.Value) (int, error) {
	switch v := v.(type) {
	case value.Str:
		return utf8.RuneCountInString(string(v)), nil
	case value.Bytes:
		return len(v), nil
	case value.Sized:
		return v.Len(), nil
	}
	return 0, fmt.Errorf("object of type '%s' has no length", typeOf(v))
}

// Contains is Python's `item in container`.
func Contains(container, item value.Value) (bool, error) {
	item = Plain(item)
	switch container := Plain(container).(type) {
	case value.Str:
		part, ok := item.(value.Str)
		if !ok {
			return false, fmt.Errorf("'in <string>' requires a string on its left, not '%s'", typeOf(item))
		}
		return strings.Contains(string(container), string(part)), nil
	case value.Bytes:
		if part, ok := item.(value.Bytes); ok {
			return strings.Contains(string(container), string(part)), nil
		}
		if _, ok := value.AsInt(item); !ok {
			return false, fmt.Errorf("'in <bytes>' requires bytes on its left, not '%s'", typeOf(item))
		}
	case *value.Dict:
		key, err := Key(item)
		return err == nil && container.Get(key) != nil, err
	case *value.Set:
		key, err := Key(item)
		return err == nil && container.Has(key), err
	case *View:
		if container.part == keys {
			return Contains(container.dict, item)
		}
	}
	if source, ok := container.(value.Iterable); ok {
		for member := range source.Values() { // a generator keeps what follows the match
			if value.Equal(member, item) {
				return true, nil
			}
		}
		return false, nil
	}
	items, err := Items(container)
	return value.Contains(items, item), err
}

// Key returns v as the key of a dict or the member of a set, or says why it cannot be one.
func Key(v value.Value) (value.Value, error) {
	if !value.Hashable(v) {
		return nil, fmt.Errorf("unhashable type: '%s'", v.Type())
	}
	return Plain(v), nil
}

// Index is Python's v[key]. It returns nil where Python raises, as Jinja makes that undefined.
func Index(v, key value.Value) value.Value {
	if dict, ok := v.(*value.Dict); ok {
		if key, err := Key(key); err == nil {
			return dict.Get(key)
		}
		return nil
	}
	i, ok := asIndex(key)
	if !ok {
		return nil
	}
	size, err := Len(v)
	if i < 0 {
		i += size
	}
	if err != nil || i < 0 || i >= size {
		return nil
	}
	switch v := v.(type) {
	case *value.List:
		return v.Items[i]
	case *value.Tuple:
		return v.Items[i]
	case value.Str:
		return value.Str(substring(string(v), i, i+1))
	case Markup:
		return Markup(substring(string(v), i, i+1))
	case value.Bytes:
		return value.Int(v[i])
	case Sequence:
		return v.At(i)
	}
	return nil
}

// Slice is Python's v[low:high:step]. A bound that is left out is nil or None.
func Slice(v, low, high, step value.Value) (value.Value, error) {
	size, err := Len(v)
	if err != nil {
		return nil, fmt.Errorf("'%s' object cannot be sliced", typeOf(v))
	}
	span, err := newSpan(size, low, high, step)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case value.Str:
		return value.Str(sliceText(string(v), span)), nil
	case Markup:
		return Markup(sliceText(string(v), span)), nil
	case value.Bytes:
		return value.Bytes(pick(span, func(i int) byte { return v[i] })), nil
	case *value.List, *value.Tuple, Sequence:
		return sequenceLike(v, pick(span, func(i int) value.Value { return Index(v, value.Int(i)) })), nil
	}
	return nil, fmt.Errorf("'%s' object cannot be sliced", typeOf(v))
}

// span is the positions that a slice selects.
type span struct{ start, step, count int }

func newSpan(size int, low, high, step value.Value) (span, error) {
	p := Bind(value.Positional(low, high, step), 0, "start", "stop", "step")
	stride := p.Int(2, 1)
	if stride == 0 {
		p.Fail(errors.New("the step of a slice cannot be zero"))
		return span{}, p.Err
	}
	first, last := 0, size
	if stride < 0 {
		first, last = size-1, -1
	}
	bound := func(i, fallback int) int {
		if !p.Given(i) {
			return fallback
		}
		position := p.NeedInt(i)
		if position < 0 {
			position += size
		}
		return min(max(position, min(first, last)), max(first, last))
	}
	start, stop := bound(0, first), bound(1, last)
	if stride < 0 {
		return span{start, stride, max(0, (start-stop-stride-1)/-stride)}, p.Err
	}
	return span{start, stride, max(0, (stop-start+stride-1)/stride)}, p.Err
}

func pick[T any](s span, at func(int) T) []T {
	picked := make([]T, s.count)
	for i := range picked {
		picked[i] = at(s.start + i*s.step)
	}
	return picked
}

func sliceText(text string, s span) string {
	if s.step == 1 {
		return substring(text, s.start, s.start+s.count)
	}
	if isASCII(text) {
		return string(pick(s, func(i int) byte { return text[i] }))
	}
	chars := []rune(text)
	return string(pick(s, func(i int) rune { return chars[i] }))
}

// substring cuts text at positions that are counted in characters.
func substring(text string, start, stop int) string {
	return Prefix(text[byteOffset(text, start):], stop-start)
}

// Prefix returns at most the first count characters of text.
func Prefix(text string, count int) string { return text[:byteOffset(text, count)] }

func byteOffset(text string, chars int) int {
	if chars >= len(text) {
		return len(text)
	}
	for offset := range text {
		chars--
		if chars < 0 {
			return offset
		}
	}
	return len(text)
}

func sequenceLike(model value.Value, items []value.Value) value.Value {
	if _, ok := model.(*value.Tuple); ok {
		return value.NewTuple(items...)
	}
	return value.NewList(items...)
}

// Sorted is Python's sorted(): a stable copy in the order of each item's key.
func Sorted(items []value.Value, key func(value.Value) (value.Value, error), reverse bool) ([]value.Value, error) {
	type keyed struct{ key, item value.Value }
	rows := make([]keyed, len(items))
	var fault error
	for i, item := range items {
		rows[i].item = item
		rows[i].key, fault = key(item)
		if fault != nil {
			return nil, fault
		}
	}
	slices.SortStableFunc(rows, func(a, b keyed) int {
		order, err := value.Compare(Plain(a.key), Plain(b.key))
		if err != nil && !errors.Is(err, value.ErrUnordered) {
			fault = err
		}
		if reverse {
			return -order
		}
		return order
	})
	return pick(span{0, 1, len(rows)}, func(i int) value.Value { return rows[i].item }), fault
}
