package ini

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

// AddSection adds an empty section, and reports whether it was missing.
func (f File) AddSection(section string) (bool, error) {
	if err := sysconf.OneLine("a section's name", section); err != nil || f.spans(section) != nil {
		return false, err
	}
	f.table.Append("[" + section + "]")
	return true, nil
}

// RemoveSection removes a section and returns its options, or nil if there is no such section.
func (f File) RemoveSection(section string) *value.Dict {
	spans := f.spans(section)
	if spans == nil || section == "" {
		return nil
	}
	options := f.Section(section)
	f.remove(spans)
	return options
}

func (f File) remove(spans []span) {
	for _, lines := range slices.Backward(spans) {
		f.table.Splice(lines.start, lines.end)
	}
}

// RemoveOption removes an option and returns its value, or None.
func (f File) RemoveOption(section, name string) value.Value {
	old := f.Option(section, name)
	f.remove(f.find(section, name))
	return old
}

// setOption sets an option of a section that exists, and returns the change or nil.
func (f File) setOption(section, name, text string) (*value.Dict, error) {
	lines, err := f.optionLines(name, text)
	if err != nil {
		return nil, err
	}
	text = strings.Join(append([]string{f.parse(lines[0]).value}, lines[1:]...), "\n")
	found, before := f.find(section, name), value.Value(value.None)
	var place span
	if found == nil {
		place = f.placeFor(section, name)
	} else {
		place = found[len(found)-1]
		if before = value.Str(f.valueAt(place)); before == value.Str(text) {
			return nil, nil
		}
	}
	// A line deeper than its neighbour above would continue it, and one less deep would swallow the next.
	if found != nil {
		old := f.table.Lines[place.start]
		for i := range lines {
			lines[i] = old.Text[:old.Entry.indent] + lines[i]
		}
	}
	f.table.Splice(place.start, place.end, lines...)
	return Change(before, value.Str(text)), nil
}

// optionLines writes an option. The further lines of a value are indented, so that they stay part of it.
func (f File) optionLines(name, text string) ([]string, error) {
	first, rest, _ := strings.Cut(strings.TrimRight(text, " \t\r\n"), "\n")
	lines := []string{f.format(name, strings.TrimSpace(first))}
	if e := f.parse(lines[0]); e.kind != optionLine || e.name != name || strings.ContainsAny(name, "\r\n") {
		return nil, fmt.Errorf("%q cannot be the name of an option", name)
	}
	for _, line := range file.SplitLines(rest) {
		e := f.parse(line)
		if e.kind != otherLine && e.kind != optionLine {
			return nil, fmt.Errorf("the value of %s cannot hold a blank line, a comment or a header", name)
		}
		if e.indent == 0 {
			line = "    " + line
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// placeFor returns the comment that holds a new option, or else the end of the section.
func (f File) placeFor(section, name string) span {
	spans, lines := f.spans(section), f.table.Lines
	last := spans[len(spans)-1]
	for i := last.start; i < last.end; i++ {
		if e := &lines[i].Entry; e.kind != commentLine || e.name != name || lines[i].Text[0] != '#' {
			continue
		}
		if i+1 == last.end || lines[i+1].Entry.indent == 0 {
			return span{i, i + 1}
		}
	}
	for last.end > last.start && lines[last.end-1].Entry.kind == blankLine {
		last.end--
	}
	return span{last.end, last.end}
}

// Change describes the change of one value.
func Change(before, after value.Value) *value.Dict {
	return value.NewDict().With("before", before).With("after", after)
}

// Update sets options. A mapping is a section, and any other value an option above the first section.
// With strict, the other options there and in these sections are removed. It returns the changes.
func (f File) Update(sections *value.Dict, strict bool) (*value.Dict, error) {
	top := value.NewDict()
	for name, item := range sections.All() {
		if _, isSection := item.(*value.Dict); !isSection {
			top.Set(name, item)
		}
	}
	changes, err := f.updateSection("", top, strict && sections.Len() > 0)
	for name, item := range sections.All() {
		options, isSection := item.(*value.Dict)
		if !isSection || err != nil {
			continue
		}
		section := value.Text(name)
		added, addErr := f.AddSection(section)
		changed, setErr := f.updateSection(section, options, strict)
		if err = cmp.Or(addErr, setErr); added {
			changes.With(section, Change(value.None, f.Section(section)))
		} else if changed.Len() > 0 {
			changes.With(section, changed)
		}
	}
	return changes, err
}

func (f File) updateSection(section string, options *value.Dict, strict bool) (*value.Dict, error) {
	changes, wanted := value.NewDict(), map[string]bool{}
	for name, item := range options.All() {
		wanted[value.Text(name)] = true
		change, err := f.setOption(section, value.Text(name), value.Text(item))
		if err != nil {
			return changes, err
		}
		if change != nil {
			changes.With(value.Text(name), change)
		}
	}
	if strict {
		for name := range f.Section(section).Names() {
			if !wanted[name] {
				changes.With(name, Change(f.RemoveOption(section, name), value.None))
			}
		}
	}
	return changes, nil
}

// Save writes an edited file in Salt's layout: one blank line above each header and none below it, and
// blanks around the separator.
func (f File) Save(h host.Host) error {
	if !f.table.Edited() {
		return nil
	}
	f.layOut()
	return f.table.Save(h)
}

func (f File) layOut() {
	blank, lines := f.table.NewLine(""), make([]*sysconf.Line[entry], 0, len(f.table.Lines)+1)
	trim := func() {
		for len(lines) > 0 && lines[len(lines)-1].Entry.kind == blankLine {
			lines = lines[:len(lines)-1]
		}
	}
	for _, line := range f.table.Lines {
		switch e := &line.Entry; {
		case e.kind == blankLine && (len(lines) == 0 || lines[len(lines)-1].Entry.kind == headerLine):
			continue
		case e.kind == headerLine:
			if trim(); len(lines) > 0 {
				lines = append(lines, blank)
			}
		case e.tidy != "":
			line = f.table.NewLine(e.tidy)
		}
		lines = append(lines, line)
	}
	trim()
	f.table.SetLines(lines)
}
