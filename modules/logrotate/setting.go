package logrotate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Setting holds the arguments that set one directive.
type Setting struct {
	Key     string      `salt:"key,required" doc:"A global directive or, with setting, the log of a block."`
	Value   value.Value `salt:"value,required" doc:"That directive's argument or, with setting, a directive of the block."`
	Setting value.Value `salt:"setting" doc:"The argument of the block's directive. Either argument is true for a bare directive, and false to remove it."`
	Main

	// log is empty for a global directive.
	log, name string
	wanted    value.Value
}

func (s *Setting) Validate() error {
	s.name = s.Key
	given := s.Value
	if !value.IsNone(value.OrNone(s.Setting)) {
		s.log = s.Key
		s.name = value.Text(s.Value)
		given = s.Setting
		if !regexp.MustCompile(`^[/~][^{}"\r\n]*$`).MatchString(s.log) {
			return errors.New("with setting, key must be a log's absolute path or pattern")
		}
	}
	if !regexp.MustCompile(`^[a-z]+$`).MatchString(s.name) {
		return fmt.Errorf("%q is no directive; for one in a log's block, give key, value and setting", s.name)
	}
	if startsScript(s.name) || s.name == "endscript" {
		return fmt.Errorf("%s is part of a script, which cannot be set; manage the file", s.name)
	}
	return s.readArgument(given)
}

func (s *Setting) readArgument(given value.Value) error {
	if _, isBool := given.(value.Bool); isBool {
		s.wanted = given
		return nil
	}
	text, err := args.Text(given)
	if err != nil || strings.ContainsAny(text, "\r\n") {
		return args.Mismatch("true, false or one line of text for "+s.name, given)
	}
	s.wanted = typed(strings.TrimSpace(text))
	if strings.TrimSpace(text) == "" {
		s.wanted = value.Bool(false)
	} else if isSwitch(s.name) {
		return args.Mismatch("true or false for "+s.name, given)
	}
	return nil
}

// Subject names the directive.
func (s *Setting) Subject() string {
	if s.log == "" {
		return fmt.Sprintf("Command '%s'", s.name)
	}
	return fmt.Sprintf("Block '%s' command '%s'", s.log, s.name)
}

// Edit is the change of one directive. Old and New are false where there is none.
type Edit struct {
	Old, New value.Value
	changed  []source
}

// Edit changes only the directive's own lines, so comments and scripts stay. A line of several statements in
// the same file becomes several lines.
func (s *Setting) Edit(view host.View) (Edit, error) {
	all, err := load(view, s.File)
	if err != nil {
		return Edit{}, err
	}
	edit := Edit{Old: value.Bool(false), New: s.wanted}
	for _, source := range all {
		if source.fault != nil && s.log != "" && strings.Contains(source.doc.Text, s.log) {
			return Edit{}, source.fault
		}
		found := s.findIn(source)
		if len(found) > 0 {
			edit.Old = typed(found[len(found)-1].argument)
			source.lines = s.rewritten(source.lines, found)
			for _, rival := range slices.Backward(s.overriding(source, found[len(found)-1])) {
				edit.Old = value.Bool(false)
				source.lines = slices.Delete(source.lines, rival.line, rival.line+1)
			}
			edit.changed = append(edit.changed, source)
		}
	}
	if edit.changed == nil {
		edit.changed = []source{s.addedTo(all)}
	}
	return edit, nil
}

func (s *Setting) findIn(source source) []directive {
	directives := source.globals
	if s.log != "" {
		directives = s.blockIn(source).directives
	}
	return slices.DeleteFunc(slices.Clone(directives), func(other directive) bool { return other.name != s.name })
}

// overriding returns the later directives that cancel one which is wanted, as weekly does daily.
func (s *Setting) overriding(source source, own directive) []directive {
	if s.wanted == value.Bool(false) {
		return nil
	}
	directives := source.globals
	end := source.endOfDefaults()
	if s.log != "" {
		directives = s.blockIn(source).directives
		end = len(source.lines)
	}
	return slices.DeleteFunc(slices.Clone(directives), func(other directive) bool {
		return other.line <= own.line || other.line >= end || topicOf(other.name) != topicOf(own.name)
	})
}

// topicOf is the same for directives of which only the last counts.
func topicOf(name string) string {
	switch name {
	case "hourly", "daily", "weekly", "monthly", "yearly":
		return "interval"
	case "notifempty":
		return "ifempty"
	case "mailfirst":
		return "maillast"
	}
	return strings.TrimPrefix(name, "no")
}

// endOfDefaults returns the line of the first block or include. A global directive counts only for what follows it.
func (s source) endOfDefaults() int {
	end := len(s.lines)
	if len(s.blocks) > 0 {
		end = s.blocks[0].open
	}
	for _, global := range s.globals {
		if global.name == "include" {
			end = min(end, global.line)
		}
	}
	return end
}

// blockIn returns a block without logs if the file has none for this one.
func (s *Setting) blockIn(source source) block {
	for _, block := range source.blocks {
		if slices.Contains(block.logs, s.log) || strings.Join(block.logs, " ") == s.log {
			return block
		}
	}
	return block{}
}

func (s *Setting) line(indent string) string {
	if s.wanted == value.Bool(true) {
		return indent + s.name
	}
	return indent + s.name + " " + value.Text(s.wanted)
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func (s *Setting) rewritten(lines []string, found []directive) []string {
	lines = slices.Clone(lines)
	if s.wanted != value.Bool(false) {
		last := found[len(found)-1].line
		lines[last] = s.line(indentOf(lines[last]))
		return lines
	}
	for _, old := range slices.Backward(found) {
		lines = slices.Delete(lines, old.line, old.line+1)
	}
	return lines
}

// addedTo puts a directive last among its like, since the later of daily and weekly wins.
func (s *Setting) addedTo(all config) source {
	main := all[0]
	if s.log == "" {
		return main.with(main.endOfDefaults(), s.line(""))
	}
	for _, source := range all {
		if block := s.blockIn(source); block.logs != nil {
			indent := "    "
			if len(block.directives) > 0 {
				indent = indentOf(source.lines[block.directives[0].line])
			}
			return source.with(block.end, s.line(indent))
		}
	}
	return main.with(len(main.lines), s.log+" {", s.line("    "), "}")
}

func (s source) with(at int, lines ...string) source {
	s.lines = slices.Insert(slices.Clone(s.lines), at, lines...)
	return s
}

// IsNeeded reports whether the directive is not yet as wanted.
func (e Edit) IsNeeded() bool { return value.Repr(e.Old) != value.Repr(e.New) }

func (e Edit) Save(h host.Host) error {
	if !e.IsNeeded() {
		return nil
	}
	for _, source := range e.changed {
		ending := "\n"
		if strings.Contains(source.doc.Text, "\r\n") {
			ending = "\r\n"
		}
		text := strings.Join(append(source.lines, ""), ending)
		if err := source.doc.Save(h, text, "", host.Attrs{}); err != nil {
			return err
		}
	}
	return nil
}
