package file

import (
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/modules/file"
)

// Cosmetic holds the arguments that name changes which are made and reported, but trigger no other state.
type Cosmetic struct {
	Ordering   bool     `salt:"ignore_ordering" doc:"Trigger no watch or onchanges if lines have only moved."`
	Whitespace bool     `salt:"ignore_whitespace" doc:"As ignore_ordering, and also for blank lines and the blanks around a line."`
	Comments   []string `salt:"ignore_comment_characters" doc:"As ignore_ordering, and also for what follows one of these texts in a line."`
}

func (c Cosmetic) asked() bool { return c.Ordering || c.Whitespace || len(c.Comments) > 0 }

// covers reports whether two contents differ only in what is to be ignored.
func (c Cosmetic) covers(old, updated host.Content) bool {
	if max(old.Size(), updated.Size()) > file.MaxEditSize {
		return false
	}
	before, beforeErr := host.ReadAll(old)
	after, afterErr := host.ReadAll(updated)
	return beforeErr == nil && afterErr == nil && slices.Equal(c.essence(string(before)), c.essence(string(after)))
}

func (c Cosmetic) essence(text string) (lines []string) {
	for line := range strings.Lines(text) {
		for _, mark := range c.Comments {
			if mark != "" {
				line, _, _ = strings.Cut(line, mark)
			}
		}
		if c.Whitespace {
			line = strings.TrimSpace(line)
		}
		if line != "" {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	slices.Sort(lines)
	return lines
}
