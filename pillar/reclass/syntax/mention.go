package syntax

import "strings"

// Mention is a reference at its place in a text.
type Mention struct {
	// Start and End are offsets, and include the marks.
	Start, End int
	// Key has a * for each reference inside it.
	Key string
}

// Mentions returns the references of any text, also those inside others. It passes over what it cannot read.
func (m *Marks) Mentions(text string) (mentions []Mention) {
	if !m.Holds(text) {
		return nil
	}
	scanner := textScanner{Marks: m, rest: text, afterAngles: len(text) - strings.LastIndex(text, angleClose)}
	for scanner.rest != "" {
		opening, closing := scanner.opening(scanner.rest)
		if opening == "" {
			scanner.literal("")
			continue
		}
		start := len(text) - len(scanner.rest)
		scanner.rest = scanner.rest[len(opening):]
		inner := scanner
		name, err := inner.text(closing, 1)
		var reference Part
		if err == nil {
			reference, err = m.reference(name)
		}
		if err == nil {
			mentions = append(mentions, Mention{Start: start, End: len(text) - len(inner.rest), Key: reference.Name.glob()})
		}
	}
	return mentions
}

func (t Text) glob() string {
	var glob strings.Builder
	for _, part := range t {
		glob.WriteString(part.Literal)
		if part.Name != nil {
			glob.WriteByte('*')
		}
	}
	return glob.String()
}
