// Package ini reads and edits files of sections and options.
package ini

import (
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

type kind uint8

const (
	blankLine kind = iota
	otherLine
	commentLine
	headerLine
	optionLine
)

type entry struct {
	kind   kind
	indent int
	// name is a section's or an option's; for a comment, that of the option that it holds.
	name, value string
}

// Syntax holds the arguments that say how options are written.
type Syntax struct {
	Separator string `salt:"separator" default:"=" doc:"What stands between an option and its value."`
	file.Encoded
}

func (s Syntax) cut(text string) (name, rest string, ok bool) {
	if separator := strings.TrimSpace(s.Separator); separator != "" {
		name, rest, ok = strings.Cut(text, separator)
	} else {
		name, rest = sysconf.CutWord(text)
		ok = true
	}
	return strings.TrimSpace(name), strings.TrimSpace(rest), ok && name != ""
}

func (s Syntax) parse(line string) entry {
	text := strings.TrimSpace(line)
	e := entry{kind: otherLine, indent: len(line) - len(strings.TrimLeft(line, " \t"))}
	switch name, rest, ok := s.cut(strings.TrimLeft(text, "#")); {
	case text == "":
		e.kind = blankLine
	case text[0] == '#', text[0] == ';':
		e.kind = commentLine
		if ok && strings.TrimSpace(s.Separator) != "" {
			e.name = name
		}
	case headerName(text) != "":
		e.kind = headerLine
		e.name = headerName(text)
	case ok:
		e.kind = optionLine
		e.name = name
		e.value = rest
	}
	return e
}

// headerName returns the name in a line such as `[main]` or `[main] ; note`, and is empty for any other.
func headerName(text string) string {
	inner, ok := strings.CutPrefix(text, "[")
	if !ok {
		return ""
	}
	name, rest, closed := strings.Cut(inner, "]")
	rest = strings.TrimSpace(rest)
	switch {
	case closed && (strings.HasPrefix(rest, ";") || strings.HasPrefix(rest, "#")):
		return name
	case strings.HasSuffix(inner, "]"):
		return inner[:len(inner)-1]
	}
	return ""
}

// File is an INI file. The options above the first header are the section "".
type File struct {
	table *sysconf.Table[entry]
	Syntax
	// unended is the last line as it was read, if that has no line ending.
	unended *sysconf.Line[entry]
}

// Read reads a file, which is empty if it is missing.
func (s Syntax) Read(env *minion.Env, name file.Name) (File, error) {
	path, err := name.On(env.View())
	if err != nil {
		return File{}, err
	}
	if s.Separator == "" {
		return File{}, errors.New("separator cannot be empty")
	}
	table, err := s.readTable(env, path)
	if err != nil {
		return File{}, err
	}
	if len(table.Lines) == 1 && strings.Contains(table.Lines[0].Text, "\r") {
		return File{}, fmt.Errorf("the lines of %s end in CR alone; convert them to LF or CRLF", name)
	}
	return s.fileOf(table), nil
}

func (s Syntax) readTable(env *minion.Env, path host.Path) (*sysconf.Table[entry], error) {
	if s.Charset == "" {
		return sysconf.ReadDialect(env, path, s.Separator, s.parse)
	}
	doc, err := s.ReadDocument(env.View(), file.Name(path), true)
	if err != nil {
		return nil, err
	}
	table := sysconf.Parse(doc.Text, s.parse)
	table.Document = doc
	return table, nil
}

func (s Syntax) fileOf(table *sysconf.Table[entry]) File {
	f := File{table: table, Syntax: s}
	if table.Text != "" && !strings.HasSuffix(table.Text, "\n") {
		f.unended = table.Lines[len(table.Lines)-1]
	}
	return f
}

// text is the file with its edits. A last line that had no ending gets none.
func (f File) text() string {
	text := f.table.String()
	if lines := f.table.Lines; len(lines) > 0 && lines[len(lines)-1] == f.unended {
		return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	}
	return text
}

// Save writes the edits, if there are any.
func (f File) Save(h host.Host) error {
	if f.table.Edited() && (f.Charset != "" || f.unended != nil) {
		return f.table.Document.Save(h, f.text(), "", host.Attrs{})
	}
	return f.table.Save(h)
}

// Shown returns changes with the values masked that a report must not have.
func (f File) Shown(env *minion.Env, showing file.Showing, changes *value.Dict) *value.Dict {
	private := file.IsPrivate(env.View(), f.table.Path, f.table.Info, nil)
	return showing.Disclosure(env, private).Data(env, changes)
}

// span is the lines from start up to end.
type span struct{ start, end int }

// spans finds a section, which a file may open more than once. Each span starts at the header.
func (f File) spans(section string) (found []span) {
	start, inside := 0, section == ""
	for i, line := range f.table.Lines {
		if line.Entry.kind == headerLine {
			if inside {
				found = append(found, span{start, i})
			}
			start = i
			inside = line.Entry.name == section
		}
	}
	if inside {
		found = append(found, span{start, len(f.table.Lines)})
	}
	return found
}

// eachOption visits the options of a section, each with the deeper lines that continue its value.
func (f File) eachOption(section string, visit func(name string, lines span)) {
	lines := f.table.Lines
	for _, within := range f.spans(section) {
		for i := within.start; i < within.end; i++ {
			option := &lines[i].Entry
			if option.kind != optionLine {
				continue
			}
			start := i
			for i+1 < within.end && lines[i+1].Entry.indent > option.indent && lines[i+1].Entry.kind != blankLine && lines[i+1].Entry.kind != commentLine {
				i++
			}
			visit(option.name, span{start, i + 1})
		}
	}
}

func (f File) valueAt(option span) string {
	first := &f.table.Lines[option.start].Entry
	text := first.value
	for _, line := range f.table.Lines[option.start+1 : option.end] {
		text += "\n" + line.Text[first.indent:]
	}
	return text
}

func (f File) find(section, name string) (found []span) {
	f.eachOption(section, func(other string, lines span) {
		if other == name {
			found = append(found, lines)
		}
	})
	return found
}

// Option returns a value, or None. Of an option that is repeated, the last counts.
func (f File) Option(section, name string) value.Value {
	if found := f.find(section, name); found != nil {
		return value.Str(f.valueAt(found[len(found)-1]))
	}
	return value.None
}

// sections returns the name in each header.
func (f File) sections() (names []string) {
	for _, header := range f.table.Select(func(e *entry) bool { return e.kind == headerLine }) {
		names = append(names, header.name)
	}
	return names
}

// Section returns the options of a section.
func (f File) Section(section string) *value.Dict {
	options := value.NewDict()
	f.eachOption(section, func(name string, lines span) { options.With(name, value.Str(f.valueAt(lines))) })
	return options
}
