package secret

import (
	"maps"
	"slices"
)

// ForText returns a copy with which another goroutine can call Text.
func (s *Set) ForText() *Set {
	if s == nil {
		return nil
	}
	return &Set{texts: maps.Clone(s.texts), labels: slices.Clone(s.labels), withheld: slices.Clone(s.withheld)}
}
