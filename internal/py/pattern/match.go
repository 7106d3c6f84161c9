package pattern

import "gosalt/internal/value"

// Match is one match of a Regexp. Group 0 is the whole of it.
type Match struct {
	re      *Regexp
	text    string
	spans   [][2]int
	runeEnd int
}

// Span returns the byte offsets of a group, or -1 and -1 if it took no part.
func (m *Match) Span(group int) (start, end int) { return m.spans[group][0], m.spans[group][1] }

// Text returns what was matched.
func (m *Match) Text() string { return m.Group(0) }

// Group returns the text of a group, or "" if it took no part.
func (m *Match) Group(group int) string {
	start, end := m.Span(group)
	if start < 0 {
		return ""
	}
	return m.text[start:end]
}

// Groups is groups(): the text of each group, or None if it took no part.
func (m *Match) Groups() *value.Tuple {
	groups := make([]value.Value, m.re.GroupCount())
	for i := range groups {
		groups[i] = value.None
		if start, _ := m.Span(i + 1); start >= 0 {
			groups[i] = value.Str(m.Group(i + 1))
		}
	}
	return value.NewTuple(groups...)
}
