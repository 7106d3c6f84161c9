package ini

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/value"
	"gosalt/modules/file"
)

// addSection adds an empty section below a blank line, and reports whether it was missing.
func (f File) addSection(section string) (bool, error) {
	if f.spans(section) != nil {
		return false, nil
	}
	header := "[" + section + "]"
	if f.parse(header).name != section || strings.ContainsAny(section, "\r\n\x00") {
		return false, fmt.Errorf("%q cannot be the name of a section", section)
	}
	f.setOffOpening()
	if lines := f.table.Lines; len(lines) > 0 && lines[len(lines)-1].Entry.kind != blankLine {
		f.table.Append("")
	}
	f.table.Append(header)
	return true, nil
}

// setOffOpening puts a blank line between a file's opening comment and its first header, as Salt does.
func (f File) setOffOpening() {
	first := f.table.Index(func(e *entry) bool { return e.kind != commentLine })
	if first > 0 && f.table.Lines[first].Entry.kind == headerLine {
		f.table.Splice(first, first, "")
	}
}

// before returns where the run of lines of one kind starts that ends at end, but no earlier than start.
func (f File) before(lines span, of kind) int {
	for lines.end > lines.start && f.table.Lines[lines.end-1].Entry.kind == of {
		lines.end--
	}
	return lines.end
}

// own returns a section's lines without the comment that stands, apart from them, above the next header.
func (f File) own(section span) span {
	comment := f.before(section, commentLine)
	if section.end < len(f.table.Lines) && comment > section.start && f.table.Lines[comment-1].Entry.kind == blankLine {
		section.end = comment
	}
	return section
}

// RemoveSection removes a section and returns its options, or nil if there is no such section.
func (f File) RemoveSection(section string) *value.Dict {
	spans := f.spans(section)
	if spans == nil || section == "" {
		return nil
	}
	options := f.Section(section)
	for _, lines := range slices.Backward(spans) {
		if lines.end == len(f.table.Lines) {
			lines.start = f.before(span{0, lines.start}, blankLine)
		} else {
			// A comment right above the next header may be about that one.
			lines.end = f.before(lines, commentLine)
		}
		f.table.Splice(lines.start, lines.end)
	}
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
func (f File) setOption(style Style, section, name, text string) (*value.Dict, error) {
	lines, err := f.optionLines(style, name, text)
	if err != nil {
		return nil, err
	}
	text = strings.Join(append([]string{f.parse(lines[0]).value}, lines[1:]...), "\n")
	found := f.find(section, name)
	before := value.Value(value.None)
	var place span
	if found == nil {
		place = f.placeFor(section, name)
	} else {
		place = found[len(found)-1]
		before = value.Str(f.valueAt(place))
		if before == value.Str(text) {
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
func (f File) optionLines(style Style, name, text string) ([]string, error) {
	first, rest, _ := strings.Cut(strings.TrimRight(text, " \t\r\n"), "\n")
	lines := []string{name + style.separator(f.Separator) + strings.TrimSpace(first)}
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
	spans := f.spans(section)
	lines := f.table.Lines
	last := f.own(spans[len(spans)-1])
	for i := last.start; i < last.end; i++ {
		if e := &lines[i].Entry; e.kind != commentLine || e.name != name || lines[i].Text[0] != '#' {
			continue
		}
		if i+1 == last.end || lines[i+1].Entry.indent == 0 {
			return span{i, i + 1}
		}
	}
	end := f.before(last, blankLine)
	return span{end, end}
}

// Change describes the change of one value.
func Change(before, after value.Value) *value.Dict {
	return value.NewDict().With("before", before).With("after", after)
}

// Style is the argument that says how an option is written.
type Style struct {
	NoSpaces bool `salt:"no_spaces" doc:"Write no blanks around the separator, as a file that a shell reads needs."`
}

func (s Style) separator(given string) string {
	if s.NoSpaces || strings.TrimSpace(given) == "" {
		return given
	}
	return " " + strings.TrimSpace(given) + " "
}

// Update is the options that a file is to have.
type Update struct {
	// Sections has a mapping for a section, and any other value for an option above the first one.
	Sections *value.Dict
	Style
	// Strict removes all other options and sections.
	Strict bool
}

// Update returns the changes that it has made.
func (f File) Update(update Update) (*value.Dict, error) {
	if update.Sections.Len() == 0 {
		return value.NewDict(), nil
	}
	top := value.NewDict()
	listed := map[string]bool{}
	for name, item := range update.Sections.All() {
		if _, isSection := item.(*value.Dict); isSection {
			listed[value.Text(name)] = true
		} else {
			top.Set(name, item)
		}
	}
	changes, err := f.updateOptions(update, "", top)
	if err != nil {
		return nil, err
	}
	for _, section := range f.sections() {
		if update.Strict && !listed[section] && f.spans(section) != nil {
			changes.With(section, Change(f.RemoveSection(section), value.None))
		}
	}
	for name, item := range update.Sections.All() {
		options, isSection := item.(*value.Dict)
		if !isSection {
			continue
		}
		changed, err := f.updateSection(update, value.Text(name), options)
		if err != nil {
			return nil, err
		}
		if changed.Len() > 0 {
			changes.With(value.Text(name), changed)
		}
	}
	return changes, nil
}

func (f File) updateSection(update Update, section string, options *value.Dict) (*value.Dict, error) {
	added, err := f.addSection(section)
	if err != nil {
		return nil, err
	}
	changes, err := f.updateOptions(update, section, options)
	if err != nil {
		return nil, err
	}
	if added {
		return Change(value.None, f.Section(section)), nil
	}
	return changes, nil
}

func (f File) updateOptions(update Update, section string, options *value.Dict) (*value.Dict, error) {
	changes := value.NewDict()
	wanted := map[string]bool{}
	for name, item := range options.All() {
		wanted[value.Text(name)] = true
		change, err := f.setOption(update.Style, section, value.Text(name), value.Text(item))
		if err != nil {
			return nil, err
		}
		if change != nil {
			changes.With(value.Text(name), change)
		}
	}
	if update.Strict {
		for name := range f.Section(section).Names() {
			if !wanted[name] {
				changes.With(name, Change(f.RemoveOption(section, name), value.None))
			}
		}
	}
	return changes, nil
}
