package secret

import (
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// ReplaceTexts replaces each text in data, which the caller must own. A fault gets the place of its text.
func ReplaceTexts(data value.Value, replace func(text value.Str) (value.Value, error)) (value.Value, error) {
	var faults diag.List
	var walk func(data value.Value, pos diag.Pos, depth int) value.Value
	walk = func(data value.Value, pos diag.Pos, depth int) value.Value {
		switch container := data.(type) {
		case value.Str:
			replaced, err := replace(container)
			faults.Add(diag.At(pos, err))
			if replaced != nil {
				return replaced
			}
		case *value.List:
			for i := 0; i < len(container.Items) && depth < value.MaxDepth; i++ {
				container.Items[i] = walk(container.Items[i], container.Pos(i).Or(pos), depth+1)
			}
		case *value.Dict:
			for i, entries := 0, container.Entries(); i < len(entries) && depth < value.MaxDepth; i++ {
				entries[i].Value = walk(entries[i].Value, entries[i].Pos.Or(pos), depth+1)
			}
		}
		return data
	}
	data = walk(data, diag.Pos{}, 0)
	return data, diag.Distinct(faults.Err())
}

// AddAll makes a secret of each text and number in data, whatever its key is called.
func (s *Set) AddAll(data value.Value) {
	switch data := data.(type) {
	case *value.Dict:
		for _, item := range data.All() {
			s.AddAll(item)
		}
	case *value.List:
		for _, item := range data.Items {
			s.AddAll(item)
		}
	case value.Str, value.Int, value.BigInt, value.Float:
		s.Add(value.Text(data))
		// A value often loses its final newline, and with it changes its quoted and encoded forms.
		s.Add(strings.TrimRight(value.Text(data), "\n"))
	}
}
