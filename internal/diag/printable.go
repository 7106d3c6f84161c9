package diag

import (
	"fmt"
	"strings"
	"unicode"
)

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
