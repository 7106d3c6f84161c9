package diag

import (
	"iter"
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the candidate that word is most likely a slip for, or "" if none is close.
func Nearest(word string, candidates iter.Seq[string]) string {
	// Two edits cover a swap of neighbours; in a very short word they would match anything.
	limit := min(len(word)/2, 2+len(word)/16)
	best, bestDistance := "", limit+1
	for candidate := range candidates {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) > limit {
			continue
		}
		distance := levenshtein.Distance(strings.ToLower(word), strings.ToLower(candidate), nil)
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// DidYouMean returns a note that names the nearest candidate, or "" if none is close.
func DidYouMean(word string, candidates iter.Seq[string]) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return ""
}
