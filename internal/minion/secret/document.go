package secret

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
)

// Document masks a file's text or a diff. Those also hold secrets that no pillar knows any more, so it
// goes by their form too: private keys, settings with a secret's key, and lines that a secret replaces.
func (s *Set) Document(text string) string {
	if s == nil {
		return text
	}
	lines := strings.Split(text, "\n")
	var starts []string
	for _, line := range lines {
		if start, _ := s.next(line, 0); start > 0 && line[0] == '+' {
			starts = append(starts, "-"+strings.TrimRight(line[1:start], " \t"))
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	inKey := false
	for i, line := range lines {
		switch {
		case strings.Contains(line, "PRIVATE KEY") && strings.Contains(line, "-----"):
			inKey = strings.LastIndex(line, "-----BEGIN") > strings.LastIndex(line, "-----END")
		case inKey && line != "" && !strings.HasPrefix(line, "@@"):
			line = line[:len(line)-len(strings.TrimLeft(line, "+- "))] + Mask
		default:
			line = maskForms(maskDirective(maskSetting(maskReplaced(line, starts))))
		}
		lines[i] = s.Text(line)
	}
	return strings.Join(lines, "\n")
}

func maskReplaced(line string, starts []string) string {
	for _, start := range starts {
		if rest, ok := strings.CutPrefix(line, start); ok && strings.TrimSpace(rest) != "" && strings.TrimSpace(line) != "---" {
			return line[:len(line)-len(strings.TrimLeft(rest, " \t"))] + Mask
		}
	}
	return line
}

// maskSetting masks the value of a line such as `password = x` or `"token": "x"`.
func maskSetting(line string) string {
	for offset := 0; ; {
		found := strings.IndexAny(line[offset:], "=:")
		if found < 0 {
			return line
		}
		before := strings.FieldsFunc(line[offset:offset+found], func(char rune) bool { return strings.ContainsRune(" \t,;", char) })
		offset += found + 1
		setting := strings.TrimLeft(line[offset:], " \t>")
		if len(before) > 0 && IsSecretKey(before[len(before)-1]) && isLiteral(setting) && !isLocation(setting) {
			return line[:len(line)-len(setting)] + Mask
		}
	}
}

// maskDirective masks the value of a line of two words, such as `requirepass x`.
func maskDirective(line string) string {
	words := strings.Fields(strings.TrimLeft(line, "+-"))
	if len(words) != 2 || strings.ContainsAny(words[0], "=:#{(") || !IsSecretKey(words[0]) || !isLiteral(words[1]) || isLocation(words[1]) {
		return line
	}
	return line[:strings.LastIndex(line, words[1])] + Mask
}

// isLiteral is false for a reference or a template expression, which an error must be able to show.
func isLiteral(setting string) bool {
	bare := strings.ToLower(strings.Trim(setting, " \t\r\"',;"))
	return !slices.Contains([]string{"", "|", "|-", "{", "[", "true", "false", "yes", "no", "none", "<none>", "null"}, bare) &&
		!slices.ContainsFunc([]string{"${", "$<", "$(", "{{", "{%"}, func(mark string) bool { return strings.HasPrefix(bare, mark) })
}

// Error returns err with the secrets masked in its messages and source lines.
func (s *Set) Error(err error) error {
	if s == nil {
		return err
	}
	return diag.Each(err, func(fault *diag.Error) {
		withheld := s.withheldAt(fault.Pos)
		fault.Cause = maskedError{text: withheld.Text(s.Text(fault.Cause.Error())), cause: fault.Cause}
		fault.Excerpt = s.Document(fault.SourceLine())
		if withheld != nil {
			fault.Excerpt = " "
		}
		fault.Notes = slices.Clone(fault.Notes)
		for i, note := range fault.Notes {
			fault.Notes[i] = withheld.Text(s.Text(note))
		}
	})
}

type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }
