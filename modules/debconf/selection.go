package debconf

import (
	"fmt"
	"slices"
	"strings"
)

// Selection is an answer, as one line of debconf-set-selections has it.
type Selection struct{ Owner, Question, Type, Value string }

// types are those that debconf-set-selections knows. It skips any other, and succeeds.
func types() []string {
	return []string{"boolean", "multiselect", "note", "password", "select", "string", "text", "title", "seen"}
}

// Check refuses an unknown type, and what would not stay one line of four fields. The error never holds the value.
func (s Selection) Check() error {
	if len(strings.Fields(s.Owner+" "+s.Question+" "+s.Type)) != 3 || strings.ContainsAny(s.Owner+s.Question+s.Type, " \t\r\n#") {
		return fmt.Errorf("the package, question and type of %q must be one word each", s.Question)
	}
	if !slices.Contains(types(), s.Type) {
		return fmt.Errorf("the type of %s must be one of %s", s.Question, strings.Join(types(), ", "))
	}
	if strings.ContainsAny(s.Value, "\r\n") || strings.HasSuffix(s.Value, `\`) {
		return fmt.Errorf("the answer to %s cannot hold a line break or end in a backslash", s.Question)
	}
	return nil
}

// Parse reads the format of debconf-set-selections(1).
func Parse(text string) (selections []Selection, err error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		start := i + 1
		line := lines[i]
		for ; strings.HasSuffix(line, `\`) && i+1 < len(lines); i++ {
			line = line[:len(line)-1] + lines[i+1]
		}
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		var words [3]string
		for w := range words {
			line = strings.TrimLeft(line, " \t")
			end := strings.IndexAny(line+" ", " \t")
			words[w] = line[:end]
			line = line[min(end+1, len(line)):]
		}
		if words[2] == "" {
			return nil, fmt.Errorf("line %d: expected a package, a question, a type and an answer", start)
		}
		if words[2] == "error" {
			continue // debconf-get-selections lists these, and debconf-set-selections skips them
		}
		selections = append(selections, Selection{words[0], words[1], words[2], line})
	}
	return selections, nil
}
