// Package phrase puts numbers and lists into the words of a message.
package phrase

import (
	"fmt"
	"strings"
	"time"
)

// Count returns "1 node" or "2 nodes".
func Count(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

// Some lists at most so many names, and counts the rest.
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Age returns a length of time in its largest unit, such as "3 hours".
func Age(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age >= 2*day:
		return Count(int(age/day), "day")
	case age >= 2*time.Hour:
		return Count(int(age/time.Hour), "hour")
	case age >= 2*time.Minute:
		return Count(int(age/time.Minute), "minute")
	}
	return Count(int(max(age, 0)/time.Second), "second")
}
