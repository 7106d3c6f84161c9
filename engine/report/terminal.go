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

// saltShade is the code of one of the colours of Salt's outputters.
type saltShade string

const (
	saltRed         saltShade = "0;31"
	saltGreen       saltShade = "0;32"
	saltCyan        saltShade = "0;36"
	saltLightRed    saltShade = "0;1;31"
	saltLightYellow saltShade = "0;1;33"
)

// paintAsSalt gives Salt's very bytes, which scripts that strip or match them expect.
func (p Palette) paintAsSalt(shade saltShade, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + string(shade) + "m" + text + "\x1b[0;0m"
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
