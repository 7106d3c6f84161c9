package catalog

import (
	"fmt"
	"slices"
	"strings"
)

const textWidth = 100

// Text returns the entry for a terminal, without its name.
func (e Entry) Text() string {
	var out strings.Builder
	out.WriteString(e.Doc + "\n")
	for i, parameter := range e.Effective() {
		if i == 0 {
			out.WriteString("\n")
		}
		facts := []string{string(formOf(parameter))}
		if parameter.Required {
			facts = append(facts, "required")
		} else if parameter.Default != "" {
			facts = append(facts, "default "+parameter.Default)
		}
		out.WriteString("  " + strings.Join(spellings(parameter), ", "))
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		if len(facts) > 0 {
			fmt.Fprintf(&out, " (%s)", strings.Join(facts, "; "))
		}
		out.WriteString("\n" + Wrap(parameter.Doc, "      "))
	}
	for _, remark := range e.remarks("") {
		out.WriteString("\n" + Wrap(remark, "  "))
	}
	return out.String()
}

// Wrap returns text as indented lines.
func Wrap(text, indent string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < textWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(append(lines, ""), "\n")
}
