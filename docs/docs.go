// Package docs gives the program the pages of the manual that it quotes.
package docs

import (
	_ "embed" // for the pages
	"strings"
)

//go:embed findings.md
var findings string

// Codes returns the codes of findings that the manual explains, which are all.
func Codes() (codes []string) {
	for line := range strings.Lines(findings) {
		if code, isHeading := strings.CutPrefix(line, "### "); isHeading {
			codes = append(codes, strings.TrimSpace(code))
		}
	}
	return codes
}

// Finding returns the manual's words on a code of validate, or "".
func Finding(code string) string {
	_, section, _ := strings.Cut(findings, "\n### "+code+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	return strings.TrimSpace(section)
}
