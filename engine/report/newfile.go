package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"gosalt/internal/diag/phrase"
	"gosalt/internal/minion/secret"
)

// Of a new file, only Verbose shows more than this.
const (
	firstLines   = 10
	firstColumns = 200
)

func (t Text) newFile(out *strings.Builder, text, indent string) {
	all := lines(Printable(text))
	var start []string
	isWhole := len(all) <= firstLines
	for _, line := range all[:min(len(all), firstLines)] {
		if utf8.RuneCountInString(line) > firstColumns {
			line = fmt.Sprintf("%.*s…", firstColumns, line)
			isWhole = false
		}
		start = append(start, line)
	}
	if isWhole || t.Verbose {
		t.diff(out, all, "+", indent)
		return
	}
	size := phrase.Count(len(text), "byte")
	if strings.Contains(text, secret.Mask) {
		size = "about " + size
	}
	t.diff(out, start, "+", indent)
	rest := fmt.Sprintf("… %s, %s in all; -v shows the whole file", phrase.Count(len(all), "line"), size)
	out.WriteString(indent + t.Palette.paint(color.Faint, rest) + "\n")
}
