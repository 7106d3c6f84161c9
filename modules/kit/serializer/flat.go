package serializer

import (
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// iniFormat is Python's configparser, without its interpolation.
type iniFormat struct {
	// Defaults are written as the section DEFAULT, and read as part of every section.
	Defaults *value.Dict `salt:"defaults"`
}

func (f *iniFormat) Write(data value.Value) (string, error) {
	sections, ok := data.(*value.Dict)
	if !ok {
		return "", args.Mismatch("a mapping of sections", data)
	}
	if f.Defaults.Len() > 0 {
		given := sections
		sections = value.NewDict().With("DEFAULT", f.Defaults.Copy())
		value.Update(sections, given, false)
	}
	var defaults, others strings.Builder
	for name, body := range sections.All() {
		settings, ok := body.(*value.Dict)
		if !ok {
			return "", fmt.Errorf("section %s: %w", value.Text(name), args.Mismatch("a mapping", body))
		}
		text := &others
		if name == value.Str("DEFAULT") {
			text = &defaults
		}
		fmt.Fprintf(text, "[%s]\n", value.Text(name))
		for key, setting := range settings.All() {
			fmt.Fprintf(text, "%s = %s\n", strings.ToLower(value.Text(key)), strings.ReplaceAll(value.Text(setting), "\n", "\n\t"))
		}
		text.WriteByte('\n')
	}
	return defaults.String() + others.String(), nil
}

func (f *iniFormat) Read(source *diag.Source) (value.Value, error) {
	sections := value.NewDict()
	var section *value.Dict
	var key string
	var keyIndent int
	for i, line := range file.SplitLines(source.Text) {
		text := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch cut := strings.IndexAny(text, "=:"); {
		case text == "" || text[0] == '#' || text[0] == ';':
		case key != "" && indent > keyIndent:
			section.With(key, value.Str(value.Text(section.Field(key))+"\n"+text))
		case text[0] == '[' && strings.HasSuffix(text, "]") && sections.Field(text[1:len(text)-1]) == nil:
			section = value.NewDict()
			for name, setting := range f.Defaults.All() {
				section.With(strings.ToLower(value.Text(name)), value.Str(value.Text(setting)))
			}
			key = ""
			sections.With(text[1:len(text)-1], section)
		case section != nil && cut > 0:
			key = strings.ToLower(strings.TrimSpace(text[:cut]))
			keyIndent = indent
			section.With(key, value.Str(strings.TrimSpace(text[cut+1:])))
		default:
			return nil, diag.Errorf(source.At(i+1), "expected a new [section], or key = value inside one")
		}
	}
	return sections, nil
}

type keyValueFormat struct {
	Separator string `salt:"separator" default:"="`
	Ending    string `salt:"line_ending" default:"\n"`
	Quoting   *bool  `salt:"quoting"`
}

func (f *keyValueFormat) Write(data value.Value) (string, error) {
	var pairs [][]value.Value
	if settings, ok := data.(*value.Dict); ok {
		for key, setting := range settings.All() {
			pairs = append(pairs, []value.Value{key, setting})
		}
	} else if err := args.Decode(&pairs, data); err != nil {
		return "", err
	}
	lines := make([]string, len(pairs))
	for i, pair := range pairs {
		if len(pair) != 2 {
			return "", args.Mismatch("a mapping or a list of pairs", data)
		}
		text := value.Text(pair[1])
		if f.Quoting != nil && *f.Quoting {
			text = shellwords.Quote(text)
		}
		lines[i] = value.Text(pair[0]) + f.Separator + text
	}
	return strings.Join(lines, f.Ending), nil
}

func (f *keyValueFormat) Read(source *diag.Source) (value.Value, error) {
	settings := value.NewDict()
	for i, line := range file.SplitLines(source.Text) {
		key, text, ok := strings.Cut(line, f.Separator)
		if !ok {
			return nil, diag.Errorf(source.At(i+1), "expected a key, %q and a value", f.Separator)
		}
		if last := len(text) - 1; f.Quoting != nil && !*f.Quoting && last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `"'`) {
			text = text[1:last]
		}
		settings.With(key, value.Str(text))
	}
	return settings, nil
}
