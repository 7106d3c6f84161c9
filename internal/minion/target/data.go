package target

import (
	"errors"
	"slices"
	"strings"

	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// dataMatcher matches "key:path:pattern" against grains or pillar, without regard to case.
type dataMatcher struct {
	kind string
	err  error
}

func matchData(data *value.Dict, expression, delimiter, kind string) (bool, error) {
	matcher := &dataMatcher{kind: kind}
	return matcher.path(data, expression, delimiter), matcher.err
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
		return found.Len() > 0 && (wanted == "*" || found.Field(wanted) != nil || m.path(found, wanted, ":"))
	case *value.List:
		return slices.ContainsFunc(found.Items, func(item value.Value) bool {
			_, nested := item.(*value.List)
			return !nested && m.value(item, wanted)
		})
	}
	text, wanted := strings.ToLower(value.Text(found)), strings.ToLower(wanted)
	switch {
	case strings.HasSuffix(m.kind, "_pcre"):
		matched, err := matchRegexp(wanted, text)
		m.err = errors.Join(m.err, err)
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
