package file

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// Commenting is the edit of file.comment and file.uncomment.
type Commenting struct {
	Regex  string `salt:"regex,required" doc:"A Python regular expression that matches from the start of the line, without its comment character."`
	Char   string `salt:"char" default:"#" doc:"What starts a comment."`
	Backup Suffix `salt:"backup" default:".bak" doc:"The suffix of a copy of the file as it was, or false for none."`
	Showing
}

func (c Commenting) Validate() error {
	if c.Char == "" {
		return errors.New("char is empty")
	}
	if _, err := pattern.Compile(c.Regex, 0); err != nil {
		return fmt.Errorf("regex: %w", err)
	}
	return nil
}

// Saving returns how the edit is written.
func (c Commenting) Saving() Saving { return Saving{Backup: c.Backup, Showing: c.Showing} }

// Comment returns text with the matching lines commented out. Comments are left as they are.
func (c Commenting) Comment(text string) (string, error) {
	return editMatchingLines(text, c.Regex, func(line string) string {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), c.Char) {
			return line
		}
		return c.Char + line
	})
}

// Uncomment returns text with the comment characters taken from the start of the matching lines.
func (c Commenting) Uncomment(text string) (string, error) {
	return editMatchingLines(text, c.after(pattern.Escape(c.Char)+`\s*`), func(line string) string {
		return strings.TrimLeft(line, c.Char)
	})
}

// IsCommented reports whether a comment holds a match.
func (c Commenting) IsCommented(text string) (bool, error) {
	return matchesIn(withoutReturns(text), c.after(pattern.Escape(c.Char)+`[ \t]*`), pattern.Multiline)
}

// IsActive reports whether a line matches, however it is indented.
func (c Commenting) IsActive(text string) (bool, error) {
	return matchesIn(withoutReturns(text), c.after(`^[ \t]*`), pattern.Multiline)
}

func withoutReturns(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// after returns the expression with prefix in place of its ^. Flags such as (?i) have to stay in front.
func (c Commenting) after(prefix string) string {
	flags, rest := "", c.Regex
	if letters, tail, ok := strings.Cut(rest, ")"); ok && strings.TrimRight(letters, "aiLmsux") == "(?" {
		flags = letters + ")"
		rest = tail
	}
	return flags + prefix + "(?:" + strings.TrimLeft(rest, "^") + ")"
}

func editMatchingLines(text, source string, edit func(line string) string) (string, error) {
	expression, err := pattern.Compile(source, 0)
	if err != nil {
		return "", err
	}
	var updated strings.Builder
	for line := range strings.Lines(text) {
		match, err := expression.Match(withoutReturns(line))
		if err != nil {
			return "", err
		}
		if match != nil {
			line = edit(line)
		}
		updated.WriteString(line)
	}
	return updated.String(), nil
}

type commentCall struct {
	Subject
	Commenting
}

func (c commentCall) apply(env *minion.Env, h host.Host, edit func(string) (string, error)) (value.Value, error) {
	doc, err := ReadDocument(h, c.Path, false)
	if err != nil {
		return nil, err
	}
	return diffOrFalse(c.Saving().rewrite(env, h, doc, false, edit))
}

func (c commentCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.apply(env, h, c.Comment)
}

type uncommentCall struct{ commentCall }

func (u uncommentCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return u.apply(env, h, u.Uncomment)
}

type commentLineCall struct {
	commentCall
	Cmnt bool `salt:"cmnt" default:"true" doc:"Comment the lines out; false uncomments them."`
}

func (c commentLineCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if c.Cmnt {
		return c.apply(env, h, c.Comment)
	}
	return c.apply(env, h, c.Uncomment)
}
