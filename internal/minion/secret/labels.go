package secret

import (
	"slices"
	"strings"

	"gosalt/internal/value"
)

// AddLabel notes a state's ID or name, so that an ordinary password which is part of it stays there in any text.
func (s *Set) AddLabel(label string) {
	if len(s.texts) == 0 {
		return
	}
	if start, end := s.next(label, 0); start >= 0 && end-start < len(label) {
		s.labels = append(s.labels, label)
	}
}

// inLabel reports whether the secret at text[start:] is part of a known label.
func (s *Set) inLabel(secret, text string, start int) bool {
	return slices.ContainsFunc(s.labels, func(label string) bool {
		around := text[max(start+len(secret)-len(label), 0):min(start+len(label), len(text))]
		return strings.Contains(label, secret) && strings.Contains(around, label)
	})
}

// isRequisite reports whether the argument of this name refers to states.
func isRequisite(key string) bool {
	kind, variant, _ := strings.Cut(key, "_")
	return slices.Contains([]string{"require", "watch", "onchanges", "onfail", "prereq", "listen", "use"}, kind) &&
		slices.Contains([]string{"", "in", "any", "all"}, variant)
}

// reference masks an item of a requisite, which is an ID or maps a module to one.
func (s *Set) reference(item value.Value, key string, depth int) value.Value {
	if id, isText := item.(value.Str); isText {
		return value.Str(s.Label(string(id)))
	}
	if pair, isMapping := item.(*value.Dict); isMapping && pair.Len() == 1 {
		entry := pair.Entries()[0]
		if id, isText := entry.Value.(value.Str); isText && !IsSecretKey(value.Text(entry.Key)) {
			entry.Value = value.Str(s.Label(string(id)))
			return value.DictOf([]value.Entry{entry})
		}
	}
	return s.value(item, key, depth)
}
