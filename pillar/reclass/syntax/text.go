// Package syntax parses the references and inventory queries inside reclass's strings.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxNesting is the deepest that references may stand inside one another.
const MaxNesting = 100

// The other spelling of a reference, which holds only for keys below _param.
const (
	angleOpen  = "$<"
	angleRoot  = "_param"
	angleClose = ">"
)

// Marks are the strings that have a meaning inside a value. None may be empty.
type Marks struct {
	Open, Close           string
	QueryOpen, QueryClose string
	Escape, Delimiter     string
}

// Text is a string cut into literal parts and references.
type Text []Part

// Part is a literal, or a reference if Name is set.
type Part struct {
	Literal string
	// Name spells the key that is referred to, and may hold references itself.
	Name Text
	// Path is Name cut at the delimiter, if Name is a literal.
	Path []string
	// Default is what follows a doubled delimiter, and stands in if there is no such key.
	Default Text
}

// Constant returns the string that a text without references stands for.
func (t Text) Constant() (string, bool) {
	if len(t) == 1 && t[0].Name == nil {
		return t[0].Literal, true
	}
	return "", false
}

// Holds reports whether s needs parsing: any other string stands for itself.
func (m *Marks) Holds(s string) bool {
	return strings.Contains(s, m.Open) || strings.Contains(s, m.QueryOpen) ||
		strings.Contains(s, angleOpen+angleRoot) && strings.Contains(s, angleOpen+angleRoot+m.Delimiter)
}

// Count returns at least the number of references in s, without parsing it.
func (m *Marks) Count(s string) int {
	return strings.Count(s, m.Open) + strings.Count(s, angleOpen+angleRoot)
}

// Split cuts a key at each delimiter that no backslash precedes. The backslash stays in the step.
func (m *Marks) Split(key string) []string {
	steps := make([]string, 0, strings.Count(key, m.Delimiter)+1)
	for start, from := 0, 0; ; {
		i := strings.Index(key[from:], m.Delimiter)
		if i < 0 {
			return append(steps, key[start:])
		}
		i += from
		from = i + len(m.Delimiter)
		if i == 0 || key[i-1] != '\\' {
			steps, start = append(steps, key[start:i]), from
		}
	}
}

// Parse reads a string for which Holds is true. It is either a text or a query.
func (m *Marks) Parse(s string) (Text, *Query, error) {
	s = expandTabs(s)
	if body, ok := strings.CutPrefix(s, m.QueryOpen); ok && !strings.HasPrefix(s, m.Open) {
		if body, rest, closed := strings.Cut(body, m.QueryClose); closed && rest == "" {
			query, err := m.parseQuery(body)
			return nil, query, err
		}
	}
	scanner := textScanner{Marks: m, rest: s, afterAngles: len(s) - strings.LastIndex(s, angleClose)}
	scanner.skipsBlanks = strings.ContainsAny(s, blanks) && !m.isSimple(s)
	text, err := scanner.text("", 0)
	return text, nil, err
}

// isSimple reports whether s has one reference and no other character of any mark.
func (m *Marks) isSimple(s string) bool {
	marked := m.Open + m.Close + m.QueryOpen + m.QueryClose + m.Escape
	for _, pair := range [][2]string{{m.Open, m.Close}, {angleOpen, angleClose}} {
		before, rest, _ := strings.Cut(s, pair[0])
		name, after, closed := strings.Cut(rest, pair[1])
		if closed && !slices.ContainsFunc([]string{before, name, after}, func(part string) bool { return strings.ContainsAny(part, marked) }) {
			return true
		}
	}
	return false
}

type textScanner struct {
	*Marks
	rest string
	// afterAngles is the length of what starts at the last ">": beyond it "$<" can only be text.
	afterAngles int
	// skipsBlanks drops the blanks before each piece of a reference. reclass does so in all but simple
	// strings, so "${ a}" names " a" alone and "a" next to another reference.
	skipsBlanks bool
}

// text reads up to and including closing, or to the end if closing is empty.
func (s *textScanner) text(closing string, depth int) (Text, error) {
	if depth > MaxNesting {
		return nil, fmt.Errorf("references are nested deeper than the limit of %d levels", MaxNesting)
	}
	var text Text
	var literal []byte
	for s.rest != "" && (closing == "" || !strings.HasPrefix(s.rest, closing)) {
		if closing != "" && s.skipsBlanks {
			s.rest = strings.TrimLeft(s.rest, blanks)
			if s.rest == "" || strings.HasPrefix(s.rest, closing) {
				return nil, errors.New("a reference ends in a blank where a key should be")
			}
		}
		opening, inner := s.opening(s.rest)
		if opening == "" {
			if closing == "" && strings.HasPrefix(s.rest, s.QueryOpen) {
				return nil, fmt.Errorf("%s starts a query, which must be the whole value and end with %s; write %s%[1]s for the text itself",
					s.QueryOpen, s.QueryClose, s.Escape)
			}
			literal = append(literal, s.literal(closing)...)
			continue
		}
		s.rest = s.rest[len(opening):]
		name, err := s.text(inner, depth+1)
		if err != nil {
			return nil, err
		}
		reference, err := s.reference(name)
		if err != nil {
			return nil, err
		}
		text, literal = append(appendLiteral(text, literal), reference), literal[:0]
	}
	text = appendLiteral(text, literal)
	return text, s.finish(text, closing)
}

// reference cuts what stands between the marks into a name and a default.
func (m *Marks) reference(inner Text) (Part, error) {
	reference := Part{Name: inner}
	for i, part := range inner {
		before, after, found := strings.Cut(part.Literal, m.Delimiter+m.Delimiter)
		if !found || strings.HasSuffix(before, `\`) {
			continue
		}
		reference.Name = appendLiteral(slices.Clone(inner[:i]), []byte(before))
		reference.Default = append(appendLiteral(Text{}, []byte(after)), inner[i+1:]...)
		break
	}
	if len(reference.Name) == 0 {
		return Part{}, errors.New("a reference has a default but no key")
	}
	if key, ok := reference.Name.Constant(); ok {
		reference.Path = m.Split(key)
	}
	return reference, nil
}

func appendLiteral(text Text, literal []byte) Text {
	if len(literal) == 0 {
		return text
	}
	return append(text, Part{Literal: string(literal)})
}

func (s *textScanner) finish(text Text, closing string) error {
	var closed bool
	s.rest, closed = strings.CutPrefix(s.rest, closing)
	if !closed {
		return fmt.Errorf("a reference lacks its closing %s; write %s%s for the text itself", closing, s.Escape, s.Open)
	}
	if len(text) == 0 {
		return errors.New("a reference is empty")
	}
	return nil
}

// opening returns the marks of the reference that starts rest, if one does.
func (s *textScanner) opening(rest string) (opening, closing string) {
	if strings.HasPrefix(rest, s.Open) {
		return s.Open, s.Close
	}
	if key, ok := strings.CutPrefix(rest, angleOpen+angleRoot); ok && strings.HasPrefix(key, s.Delimiter) && len(rest) > s.afterAngles {
		return angleOpen, angleClose
	}
	return "", ""
}

// mark returns the mark that starts rest, of those that count inside a reference or outside one.
func (s *textScanner) mark(rest, closing string) string {
	if opening, _ := s.opening(rest); opening != "" {
		return opening
	}
	if closing == "" {
		closing = s.QueryOpen
	}
	if strings.HasPrefix(rest, closing) {
		return closing
	}
	return ""
}

// literal reads one escape, or text up to the next mark and the escapes before it.
func (s *textScanner) literal(closing string) string {
	if once, ok := strings.CutPrefix(s.rest, s.Escape); ok {
		if twice, ok := strings.CutPrefix(once, s.Escape); ok && s.anyMark(twice, closing) {
			s.rest = twice
			return s.Escape
		}
		if mark := s.mark(once, closing); mark != "" {
			s.rest = once[len(mark):]
			return mark
		}
	}
	end := 1
	for end < len(s.rest) && !s.endsLiteral(s.rest[end:], closing) {
		end++
	}
	literal := s.rest[:end]
	s.rest = s.rest[end:]
	return literal
}

func (s *textScanner) anyMark(rest, closing string) bool {
	return s.mark(rest, closing) != "" || strings.HasPrefix(rest, s.Close) ||
		strings.HasPrefix(rest, s.QueryOpen) || strings.HasPrefix(rest, s.QueryClose)
}

func (s *textScanner) endsLiteral(rest, closing string) bool {
	if first := rest[0]; first != s.Open[0] && first != s.QueryOpen[0] && first != s.Escape[0] &&
		first != angleOpen[0] && (closing == "" || first != closing[0]) {
		return false
	}
	for range 3 {
		if s.mark(rest, closing) != "" {
			return true
		}
		rest = strings.TrimPrefix(rest, s.Escape)
	}
	return false
}

// expandTabs is Python's str.expandtabs, which reclass applies to every string that it parses.
func expandTabs(s string) string {
	if !strings.Contains(s, "\t") {
		return s
	}
	const tabStop = 8
	var expanded strings.Builder
	column := 0
	for _, char := range s {
		switch char {
		case '\t':
			expanded.WriteString(strings.Repeat(" ", tabStop-column%tabStop))
			column = 0
			continue
		case '\n', '\r':
			column = 0
		default:
			column++
		}
		expanded.WriteRune(char)
	}
	return expanded.String()
}
