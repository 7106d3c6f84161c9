package report

import (
	"fmt"
	"strings"

	"gosalt/internal/diag"
)

// Hinted adds a note to a fault whose file has a no-break space where YAML needs a space. YAML takes one
// for a letter, so the fault shows on some other line, with nothing to see on either.
func Hinted(fault *diag.Error) *diag.Error {
	const noBreakSpace = "\u00a0"
	if !fault.Pos.Known() {
		return fault
	}
	for i, line := range lines(fault.Pos.Source.Text) {
		before, _, found := strings.Cut(line, noBreakSpace)
		if found && (strings.Trim(before, " -") == "" || strings.HasSuffix(before, ":")) {
			return fault.Note(fmt.Sprintf("line %d has a no-break space (U+00A0), as text from a web page may; put a plain space there", i+1))
		}
	}
	return fault
}
