package secret

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// sourceLine is a position without its column.
type sourceLine struct {
	file   string
	number int32
}

// Withhold hides the name of a state with no_log wherever it stands whole. Its parts are no secrets.
func (s *Set) Withhold(name string) {
	if len(name) >= minLength && !slices.Contains(s.withheld, name) {
		s.withheld = append(s.withheld, name)
	}
}

// WithholdAt keeps an error at pos from quoting its line, and from repeating what is written there.
func (s *Set) WithholdAt(pos diag.Pos, written value.Value) {
	if !pos.Known() {
		return
	}
	if s.unquoted == nil {
		s.unquoted = map[sourceLine][]value.Value{}
	}
	line := sourceLine{pos.Source.Name, pos.Line}
	s.unquoted[line] = append(s.unquoted[line], written)
}

// withheldAt returns the values that an error at pos must not show, or nil if it may quote its line.
func (s *Set) withheldAt(pos diag.Pos) *Set {
	if !pos.Known() {
		return nil
	}
	written := s.unquoted[sourceLine{pos.Source.Name, pos.Line}]
	if written == nil {
		return nil
	}
	values := &Set{}
	collect(value.NewList(written...), true, 0, values.Add)
	return values
}

func (s *Set) maskWithheld(text string) string {
	for _, name := range s.withheld {
		for from := 0; strings.Contains(text[from:], name); {
			start := from + strings.Index(text[from:], name)
			from = start + len(name)
			if s.standsWhole(text, start, from) {
				text = text[:start] + Mask + text[from:]
				from = start + len(Mask)
			}
		}
	}
	return text
}

// standsWhole is false for a part of another ID or path. In a message, an ID may follow its SLS and a dot.
func (s *Set) standsWhole(text string, start, end int) bool {
	before, after := strings.TrimSuffix(text[:start], "listener_"), strings.TrimPrefix(text[end:], ".")
	followsSLS := !s.onlyUnusual && strings.HasSuffix(before, ".") && !inPath(text, start, end)
	begins := before == "" || followsSLS || strings.ContainsAny(before[len(before)-1:], blanks+`"'([`)
	return begins && (after == "" || strings.ContainsAny(after[:1], blanks+`"')],:`))
}
