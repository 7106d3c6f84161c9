// Package deb822 reads and edits Debian's control format in place, so that what it does not touch keeps
// its comments and layout. It copies nothing, since every run reads dpkg's status through it.
package deb822

import (
	"iter"
	"strings"
)

// Paragraph is a run of lines with the blank lines that follow it.
type Paragraph string

// Paragraphs splits text. Joined again, the paragraphs are the text.
func Paragraphs(text string) iter.Seq[Paragraph] {
	return func(yield func(Paragraph) bool) {
		start, end, afterBlank := 0, 0, false
		for line := range strings.Lines(text) {
			blank := line[0] <= ' ' && strings.TrimSpace(line) == ""
			if afterBlank && !blank {
				if !yield(Paragraph(text[start:end])) {
					return
				}
				start = end
			}
			end, afterBlank = end+len(line), blank
		}
		if start < end {
			yield(Paragraph(text[start:]))
		}
	}
}

// field is a name with its value and the place of both in the paragraph.
type field struct {
	name, value string
	start, end  int
}

func (p Paragraph) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		var open field
		flush := func() bool {
			if open.name == "" {
				return true
			}
			open.value = strings.TrimSpace(string(p[open.start+len(open.name)+1 : open.end]))
			return yield(open)
		}
		offset := 0
		for line := range strings.Lines(string(p)) {
			start := offset
			offset += len(line)
			if line[0] <= ' ' {
				if strings.TrimSpace(line) != "" {
					open.end = offset
				}
			} else if colon := strings.IndexByte(line, ':'); colon > 0 && line[0] != '#' {
				if !flush() {
					return
				}
				open = field{name: line[:colon], start: start, end: offset}
			}
		}
		flush()
	}
}

// Fields yields each name with its value, whose further lines keep their indentation.
func (p Paragraph) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for f := range p.fields() {
			if !yield(f.name, f.value) {
				return
			}
		}
	}
}

// Get returns a field's value, or "". Names ignore case.
func (p Paragraph) Get(name string) string {
	for f := range p.fields() {
		if strings.EqualFold(f.name, name) {
			return f.value
		}
	}
	return ""
}

// Words returns a field's value as a list, without the comments between its lines.
func (p Paragraph) Words(name string) []string {
	var words []string
	for line := range strings.Lines(p.Get(name)) {
		if line[0] != '#' {
			words = append(words, strings.Fields(line)...)
		}
	}
	return words
}

// With returns p with a field set, or removed if value is empty.
func (p Paragraph) With(name, value string) Paragraph {
	line := Paragraph(name + ": " + value + "\n")
	if value == "" {
		line = ""
	}
	for f := range p.fields() {
		if strings.EqualFold(f.name, name) {
			return p[:f.start] + line + p[f.end:]
		}
	}
	body := Paragraph(strings.TrimRight(string(p), " \t\r\n"))
	if body == "" || line == "" {
		return line + p
	}
	_, blanks, _ := strings.Cut(string(p[len(body):]), "\n")
	return body + "\n" + line + Paragraph(blanks)
}
