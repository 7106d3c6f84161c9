package report

import (
	"strings"

	"github.com/fatih/color"

	"gosalt/internal/diag"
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

// Printable is diag.Printable.
func Printable(text string) string { return diag.Printable(text) }

// lines splits text without giving a last, empty line.
func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
