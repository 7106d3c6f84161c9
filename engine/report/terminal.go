package report

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/fatih/color"
)

// Palette colours text, or leaves it as it is.
type Palette bool

func (p Palette) paint(shade color.Attribute, text string) string {
	if !p || text == "" {
		return text
	}
	painter := color.New(shade)
	painter.EnableColor()
	return painter.Sprint(text)
}

// Printable writes control characters as escapes, so that a file or a command cannot steer the terminal.
func Printable(text string) string {
	isControl := func(char rune) bool { return unicode.IsControl(char) && char != '\n' && char != '\t' }
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var safe strings.Builder
	for _, char := range text {
		if isControl(char) {
			fmt.Fprintf(&safe, `\x%02x`, char)
		} else {
			safe.WriteRune(char)
		}
	}
	return safe.String()
}

// lines splits text without giving a last, empty line.
func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
