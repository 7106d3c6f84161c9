// Package docs gives the program the pages of the manual that it quotes.
package docs

import (
	_ "embed" // for the pages
	"strings"
)

//go:embed findings.md
var findings string

// Finding returns the manual's words on a code of validate, or "".
func Finding(code string) string {
	_, section, _ := strings.Cut(findings, "\n### "+code+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	return strings.TrimSpace(section)
}
