package diff

import (
	_ "embed"
	"strings"

	"gosalt/engine/report"
)

//go:embed page.html
var page string

// HTML returns the report as one page that needs no other file. The page builds itself from the report's
// JSON, and only ever as text.
func HTML(r *Report) (string, error) {
	data, err := report.JSON(r.Data())
	// Without this character no text can end the element that holds it.
	return strings.Replace(page, "REPORT", strings.ReplaceAll(data, "<", `\u003c`), 1), err
}
