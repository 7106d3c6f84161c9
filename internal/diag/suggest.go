package diag

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Nearest returns the candidate that word is most likely a slip for, or "" if none is close.
func Nearest(word string, candidates iter.Seq[string]) string {
	// Two edits cover a swap of neighbours; in a very short word they would match anything.
	limit := min(len(word)/2, 2+len(word)/16)
	best, bestDistance := "", limit+1
	letters := lettersOf(word)
	for candidate := range candidates {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) > limit {
			continue
		}
		// An edit drops at most one letter and adds at most one, which rules out most without the costly distance.
		other := lettersOf(candidate)
		if max(bits.OnesCount64(letters&^other), bits.OnesCount64(other&^letters)) > limit {
			continue
		}
		distance := levenshtein.Distance(strings.ToLower(word), strings.ToLower(candidate), nil)
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// lettersOf has a bit for each letter of a word. Some letters share one.
func lettersOf(word string) (set uint64) {
	for _, char := range word {
		set |= 1 << (unicode.ToLower(char) % 64)
	}
	return set
}

// IsSlip reports whether word is name but for one letter, one swap of neighbours, its case, or the marks between its parts.
func IsSlip(word, name string) bool {
	plain := func(char rune) rune {
		if char == '_' || char == '-' || char == ' ' {
			return -1
		}
		return unicode.ToLower(char)
	}
	written, meant := []rune(strings.Map(plain, word)), strings.Map(plain, name)
	if levenshtein.Distance(string(written), meant, nil) <= 1 {
		return word != name
	}
	for i := range len(written) - 1 {
		swapped := slices.Clone(written)
		slices.Reverse(swapped[i : i+2])
		if string(swapped) == meant {
			return true
		}
	}
	return false
}

// DidYouMean returns a note that names the nearest candidate, or "" if none is close.
func DidYouMean(word string, candidates iter.Seq[string]) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return ""
}

// Meant returns the name that one of a fault's notes suggests, or "". A place in brackets may follow it there.
func Meant(notes []string) string {
	for _, note := range notes {
		if _, rest, suggests := strings.Cut(note, "did you mean "); suggests {
			rest, _, _ = strings.Cut(rest, "?")
			name, _, _ := strings.Cut(rest, " (")
			return name
		}
	}
	return ""
}
