package file

import (
	"errors"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/states"
)

// Inline holds the arguments that give a file's content without a source.
type Inline struct {
	Contents   value.Value `salt:"contents" doc:"The content: text, or a list of lines."`
	Pillar     []string    `salt:"contents_pillar" doc:"The pillar key that holds the content, or several to join."`
	Grains     []string    `salt:"contents_grains" doc:"The grain that holds the content, or several to join."`
	Delimiter  string      `salt:"contents_delimiter" default:":" doc:"What separates the steps of those keys."`
	Newline    bool        `salt:"contents_newline" default:"true" doc:"Set to false to end the content without a newline."`
	AllowEmpty bool        `salt:"allow_empty" default:"true" doc:"Set to false to fail on empty content."`
}

// count says how many of the three ways were used.
func (i *Inline) count() (count int) {
	for _, given := range [...]bool{!value.IsNone(i.Contents), i.Pillar != nil, i.Grains != nil} {
		if given {
			count++
		}
	}
	return count
}

// text returns the content. Binary data is left exactly as it is.
func (i *Inline) text(env *states.Env) (text string, binary bool, err error) {
	parts := []value.Value{i.Contents}
	if i.Pillar != nil {
		parts, err = i.lookUp("pillar", env.Pillar, i.Pillar)
	} else if i.Grains != nil {
		parts, err = i.lookUp("grain", env.Grains, i.Grains)
	}
	if err != nil {
		return "", false, err
	}
	if len(parts) == 1 {
		if data, ok := parts[0].(value.Bytes); ok && !utf8.ValidString(string(data)) {
			return string(data), true, nil
		}
	}
	var lines strings.Builder
	for _, part := range parts {
		writePart(&lines, part)
	}
	text = lines.String()
	if text == "" && !i.AllowEmpty {
		return "", false, errors.New("the contents are empty; set allow_empty to True to allow the managed file to be empty")
	}
	if !i.Newline {
		text = strings.TrimRight(text, "\n")
	}
	return text, false, nil
}

func (i *Inline) lookUp(kind string, data *value.Dict, keys []string) ([]value.Value, error) {
	parts := make([]value.Value, len(keys))
	for n, key := range keys {
		// Salt takes a null for "no content", and leaves an empty file where a key should have been.
		parts[n] = value.Lookup(data, key, i.Delimiter)
		if value.IsNone(parts[n]) {
			return nil, diag.Errorf(diag.Pos{}, "%s %s does not exist", kind, key).About(key)
		}
	}
	return parts, nil
}

func writePart(lines *strings.Builder, part value.Value) {
	switch part := part.(type) {
	case *value.List, *value.Tuple, *value.Set:
		items, _ := value.Items(part) // these all have items
		for _, item := range items {
			writeLines(lines, value.Text(item))
		}
	case value.Bytes:
		writeLines(lines, string(part))
	default:
		writeLines(lines, value.Text(part))
	}
}

// writeLines ends each line with one newline. As in Salt, CRLF becomes LF and empty text is no line.
func writeLines(lines *strings.Builder, text string) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	lines.WriteString(text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines.WriteByte('\n')
	}
}
