// Package sysconf reads the system's tables of lines, such as /etc/hosts, once for all the states that
// use one, and runs the programs that change what no file edit can.
package sysconf

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/file"
)

// Line is a line of a table, and what it means. It never changes.
type Line[E any] struct {
	// Text has no line ending.
	Text   string
	Entry  E
	ending string
}

// Table is a file of lines, with edits that are not yet saved. Edits leave other readers of the file alone.
type Table[E any] struct {
	file.Document
	// Lines is shared: change it only through the methods.
	Lines []*Line[E]

	parse  func(string) E
	edited bool
	memory *sync.Map
	key    tableKey
}

type tableKey struct {
	path    host.Path
	dialect string
}

// tables maps a tableKey to the latest snapshot of that file.
type tables[E any] struct{ sync.Map }

type snapshot[E any] struct {
	doc   file.Document
	lines []*Line[E]
	// settled means that the file was old when read, so that any later write gives it another time.
	settled bool
	// at is when a file of the kernel's was read. Those have no size, and change without a new time.
	at minion.Moment
}

func (s snapshot[E]) holds(env *minion.Env, path host.Path) bool {
	if !s.settled {
		return s.at == env.Now()
	}
	info, err := env.View().Stat(path)
	was := s.doc.Info
	return err == nil && info.ID == was.ID && info.Size == was.Size && info.ModTime.Equal(was.ModTime)
}

// Read reads a table, which is empty if the file is missing. Each E must have one parse function.
func Read[E any](env *minion.Env, path host.Path, parse func(line string) E) (*Table[E], error) {
	return ReadDialect(env, path, "", parse)
}

// ReadDialect is Read for a format with several parse functions, which dialect tells apart.
func ReadDialect[E any](env *minion.Env, path host.Path, dialect string, parse func(string) E) (*Table[E], error) {
	t := &Table[E]{parse: parse, memory: &minion.Remember[tables[E]](env).Map, key: tableKey{path, dialect}}
	stored, _ := t.memory.Load(t.key)
	last, _ := stored.(snapshot[E])
	if last.holds(env, path) {
		t.Document = last.doc
		t.Lines = last.lines
		return t, nil
	}
	var err error
	if t.Document, err = file.ReadDocument(env.View(), file.Name(path), true); err != nil {
		return nil, err
	}
	t.Lines = last.lines
	if t.Text != last.doc.Text {
		t.Lines = Parse(t.Text, parse).Lines
	}
	read := snapshot[E]{doc: t.Document, lines: t.Lines, settled: t.Info.Size > 0 && host.IsSettled(t.Info.ModTime)}
	if strings.HasPrefix(string(path), "/proc/") {
		read.at = env.Now()
	}
	t.memory.Store(t.key, read)
	return t, nil
}

// Parse returns a table that no file holds, and that cannot be saved.
func Parse[E any](text string, parse func(string) E) *Table[E] {
	t := &Table[E]{Document: file.Document{Text: text}, parse: parse}
	for whole := range strings.Lines(text) {
		line := strings.TrimSuffix(strings.TrimSuffix(whole, "\n"), "\r")
		t.Lines = append(t.Lines, &Line[E]{Text: line, Entry: parse(line), ending: whole[len(line):]})
	}
	return t
}

func (t *Table[E]) ending() string {
	if len(t.Lines) > 0 && t.Lines[0].ending == "\r\n" {
		return "\r\n"
	}
	return "\n"
}

// NewLine returns a line for SetLines.
func (t *Table[E]) NewLine(text string) *Line[E] {
	return &Line[E]{Text: text, Entry: t.parse(text), ending: t.ending()}
}

// SetLines replaces all lines.
func (t *Table[E]) SetLines(lines []*Line[E]) {
	t.Lines = lines
	t.edited = true
}

// Splice replaces the lines from start up to end.
func (t *Table[E]) Splice(start, end int, texts ...string) {
	added := make([]*Line[E], len(texts))
	for i, text := range texts {
		added[i] = t.NewLine(text)
	}
	t.SetLines(slices.Concat(t.Lines[:start], added, t.Lines[end:]))
}

// Append adds lines at the end.
func (t *Table[E]) Append(texts ...string) { t.Splice(len(t.Lines), len(t.Lines), texts...) }

// Index returns the number of the first line that matches, or -1.
func (t *Table[E]) Index(matches func(*E) bool) int {
	return slices.IndexFunc(t.Lines, func(line *Line[E]) bool { return matches(&line.Entry) })
}

// Select returns the entries that match.
func (t *Table[E]) Select(matches func(*E) bool) (entries []E) {
	for _, line := range t.Lines {
		if matches(&line.Entry) {
			entries = append(entries, line.Entry)
		}
	}
	return entries
}

// Delete removes the lines that match, and reports whether there were any.
func (t *Table[E]) Delete(matches func(*E) bool) bool {
	if t.Index(matches) < 0 {
		return false
	}
	t.SetLines(slices.DeleteFunc(slices.Clone(t.Lines), func(line *Line[E]) bool { return matches(&line.Entry) }))
	return true
}

// Edited reports whether there is something to save.
func (t *Table[E]) Edited() bool { return t.edited }

// String returns the text with its edits. Its last line is ended.
func (t *Table[E]) String() string {
	var text strings.Builder
	text.Grow(len(t.Text) + 256)
	for _, line := range t.Lines {
		text.WriteString(line.Text)
		if strings.HasSuffix(line.ending, "\n") {
			text.WriteString(line.ending)
		} else {
			text.WriteString(t.ending())
		}
	}
	return text.String()
}

// Save writes the edits, if there are any.
func (t *Table[E]) Save(h host.Host) error { return t.SaveAs(h, host.Attrs{}) }

// SaveAs is Save with the attributes for a file that is new.
func (t *Table[E]) SaveAs(h host.Host, attrs host.Attrs) error {
	if !t.edited {
		return nil
	}
	if t.Exists() {
		attrs = host.Attrs{}
	}
	text := t.String()
	t.memory.Store(t.key, snapshot[E]{doc: file.Document{Text: text}, lines: t.Lines})
	return t.Document.Save(h, text, "", attrs)
}

// SaveWithParents is Save, after making the missing folders.
func (t *Table[E]) SaveWithParents(h host.Host) error {
	if t.edited && !t.Exists() {
		if err := host.MakeDirs(h, t.Path.Dir(), host.Attrs{}); err != nil {
			return err
		}
	}
	return t.Save(h)
}

// OneLine refuses text that would add lines to a table. The error leaves the text out, as it may be secret.
func OneLine(what string, texts ...string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsAny(text, "\r\n\x00") }) {
		return fmt.Errorf("%s cannot hold a line break", what)
	}
	return nil
}

// OneWord refuses text that would not stay one field of a line, or that a program would take for an option.
func OneWord(what string, texts ...string) error {
	for _, text := range texts {
		if text == "" || text[0] == '-' || text[0] == '#' || strings.ContainsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || c == 0 }) {
			return fmt.Errorf("%s must be one word that starts with neither - nor #, not %q", what, text)
		}
	}
	return nil
}

// CutWord splits text after its first word, dropping the blanks on both sides of that word.
func CutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimLeft(text[end:], " \t")
	}
	return text, ""
}
