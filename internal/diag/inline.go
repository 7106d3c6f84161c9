package diag

import (
	"slices"
	"strings"
)

// Inline gives each line of an argument's text its place: the line of a block that reads the same, or else
// the argument's.
func Inline(pos Pos, text string) *Source {
	source := &Source{Text: text, Origins: []Pos{pos}}
	if !pos.Known() || !strings.Contains(text, "\n") {
		return source
	}
	source.Origins = nil
	written := strings.Split(pos.Source.Text, "\n")
	next := min(int(pos.Line), len(written))
	for line := range strings.Lines(text) {
		// Jinja's own lines may lie between those of the block.
		const reach = 5
		origin := pos
		skipped := slices.IndexFunc(written[next:min(next+reach, len(written))], func(candidate string) bool {
			return strings.TrimSpace(candidate) == strings.TrimSpace(line)
		})
		if skipped >= 0 {
			next += skipped + 1
			origin = pos.Source.At(next)
		}
		source.Origins = append(source.Origins, origin)
	}
	return source
}
