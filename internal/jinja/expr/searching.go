package expr

import (
	"fmt"
	"strings"
	"time"

	"gosalt/internal/value"
)

// Each search has a limit of its own, below which a loop could repeat it for hours. So one rendering may
// also spend only maxBacktracking on what its searches take beyond the time that plain ones would.
const (
	maxBacktracking = 1500 * time.Millisecond
	plainSearch     = 20 * time.Microsecond
	plainPerByte    = 250 * time.Nanosecond
)

// searches reports whether a filter, a test or a function runs its author's regular expression.
func searches(name string) bool {
	switch name {
	case "regex_search", "regex_match", "regex_replace", "check_whitelist_blacklist", "match":
		return true
	}
	return strings.HasPrefix(name, "match.")
}

// startSearch returns the time, if name searches.
func startSearch(name string) time.Time {
	if !searches(name) {
		return time.Time{}
	}
	return time.Now()
}

// endSearch counts the time since startSearch. It never refuses the first slow search.
func (m *Machine) endSearch(start time.Time, input value.Value) error {
	if start.IsZero() {
		return nil
	}
	if m.backtracking > maxBacktracking {
		return fmt.Errorf("the template's regular expressions backtrack past the limit of %v in all; avoid nested repeats such as (a+)+", maxBacktracking)
	}
	text, _ := input.(value.Str)
	// Quick searches make up for one that the scheduler or the collector has held up.
	excess := time.Since(start) - plainSearch - plainPerByte*time.Duration(len(text))
	m.backtracking = max(m.backtracking+excess, 0)
	return nil
}
