package target

import (
	"slices"
	"strings"

	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// dataMatcher matches "key:path:pattern" against grains or pillar, without regard to case.
type dataMatcher struct {
	kind string
	err  error
	// tried holds what has not matched, since many ways to split an expression lead to the same place.
	tried map[attempt]bool
}

type attempt struct {
	data   *value.Dict
	wanted string
}

func matchData(data *value.Dict, expression, delimiter, kind string) (bool, error) {
	matcher := &dataMatcher{kind: kind, tried: map[attempt]bool{}}
	matched := matcher.path(data, expression, delimiter)
	return matched, matcher.err
}

// path tries every delimiter as the end of the key, since the pattern may hold delimiters too.
func (m *dataMatcher) path(data *value.Dict, expression, delimiter string) bool {
	for end := strings.LastIndex(expression, delimiter); end > 0; end = strings.LastIndex(expression[:end], delimiter) {
		key, wanted := expression[:end], expression[end+len(delimiter):]
		if key == "*" {
			if m.anywhere(data, wanted) {
				return true
			}
		} else if found := value.Lookup(data, key, delimiter); found != nil && m.value(found, wanted) {
			return true
		}
	}
	return false
}

func (m *dataMatcher) value(found value.Value, wanted string) bool {
	switch found := found.(type) {
	case *value.Dict:
		return m.mapping(found, wanted)
	case *value.List:
		return slices.ContainsFunc(found.Items, func(item value.Value) bool {
			_, nested := item.(*value.List)
			return !nested && m.value(item, wanted)
		})
	}
	return m.text(value.Text(found), wanted)
}

// mapping matches a key, or a path into the mapping.
func (m *dataMatcher) mapping(found *value.Dict, wanted string) bool {
	if found.Len() == 0 || m.tried[attempt{found, wanted}] {
		return false
	}
	if wanted == "*" || found.Field(wanted) != nil || m.path(found, wanted, ":") {
		return true
	}
	// A leading *: stands for any key, and is no regular expression.
	isKey := func(entry value.Entry) bool { return m.text(value.Text(entry.Key), wanted) }
	if !strings.HasPrefix(wanted, "*:") && slices.ContainsFunc(found.Entries(), isKey) {
		return true
	}
	m.tried[attempt{found, wanted}] = true
	return false
}

func (m *dataMatcher) text(text, wanted string) bool {
	text = strings.ToLower(text)
	wanted = strings.ToLower(wanted)
	switch {
	case m.err != nil:
		return false
	case strings.HasSuffix(m.kind, "_pcre"):
		matched, err := matchRegexp(wanted, text)
		m.err = err
		return matched
	case strings.HasSuffix(m.kind, "_exact"):
		return text == wanted
	}
	return pattern.Glob(wanted, text)
}

func (m *dataMatcher) anywhere(data *value.Dict, wanted string) bool {
	return m.value(data, wanted) || slices.ContainsFunc(data.Entries(), func(entry value.Entry) bool {
		return m.value(entry.Value, wanted)
	})
}
