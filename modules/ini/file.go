// Package ini reads and edits files of sections and options.
package ini

import (
	"errors"
	"strings"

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
	// tidy is the line as Salt lays it out, if it is laid out differently.
	tidy string
}

// Syntax is the argument that says how options are written.
type Syntax struct {
	Separator string `salt:"separator" default:"=" doc:"What stands between an option and its value."`
}

func (s Syntax) format(name, text string) string {
	if strings.TrimSpace(s.Separator) == "" {
		return name + s.Separator + text
	}
	return name + " " + strings.TrimSpace(s.Separator) + " " + text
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
		if e.kind = commentLine; ok && strings.TrimSpace(s.Separator) != "" {
			e.name = name
		}
	case len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']':
		e.kind, e.name = headerLine, text[1:len(text)-1]
	case ok:
		e.kind, e.name, e.value = optionLine, name, rest
		if tidy := s.format(name, rest); e.indent == 0 && tidy != line {
			e.tidy = tidy
		}
	}
	return e
}

// File is an INI file. The options above the first header are the section "".
type File struct {
	table *sysconf.Table[entry]
	Syntax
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
	table, err := sysconf.ReadDialect(env, path, s.Separator, s.parse)
	return File{table, s}, err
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
			start, inside = i, line.Entry.name == section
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

// Section returns the options of a section.
func (f File) Section(section string) *value.Dict {
	options := value.NewDict()
	f.eachOption(section, func(name string, lines span) { options.With(name, value.Str(f.valueAt(lines))) })
	return options
}
