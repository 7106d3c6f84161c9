package high

import (
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// PlainIncludes returns what an SLS that does not render is sure to include: the plain names at the head
// of an include list that no Jinja block encloses.
func PlainIncludes(source *diag.Source) value.Value {
	before, list, found := strings.Cut("\n"+source.Text, "\ninclude:")
	if !found || strings.Count(before, " if ")+strings.Count(before, " for ") > strings.Count(before, "endif")+strings.Count(before, "endfor") {
		return value.None
	}
	includes := value.NewList()
	for offset, line := range strings.Split(list, "\n")[1:] {
		name, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isItem || strings.ContainsAny(name, "{#:'\"") {
			break
		}
		includes.Items = append(includes.Items, value.Str(strings.TrimSpace(name)))
		includes.Places = append(includes.Places, source.At(strings.Count(before, "\n")+2+offset))
	}
	return value.NewDict().With("include", includes)
}
