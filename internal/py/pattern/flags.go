package pattern

import (
	"fmt"
	"strings"

	"gosalt/internal/value"
)

// Flags are the flags of re, with Python's numbers.
type Flags int

// The flags. Locale and Unicode change nothing.
const (
	IgnoreCase Flags = 2
	Locale     Flags = 4
	Multiline  Flags = 8
	DotAll     Flags = 16
	Unicode    Flags = 32
	Verbose    Flags = 64
	ASCII      Flags = 256
)

// FlagNamed returns the flag that re has under a name such as "MULTILINE" or "M", in any case.
func FlagNamed(name string) (Flags, bool) {
	switch strings.ToUpper(name) {
	case "I", "IGNORECASE":
		return IgnoreCase, true
	case "L", "LOCALE":
		return Locale, true
	case "M", "MULTILINE":
		return Multiline, true
	case "S", "DOTALL":
		return DotAll, true
	case "U", "UNICODE":
		return Unicode, true
	case "X", "VERBOSE":
		return Verbose, true
	case "A", "ASCII":
		return ASCII, true
	case "NOFLAG":
		return 0, true
	}
	return 0, false
}

// ParseFlags reads flags as Salt's functions take them: a number, a name, or a list of those.
func ParseFlags(given value.Value) (Flags, error) {
	items := []value.Value{given}
	if list, ok := given.(*value.List); ok {
		items = list.Items
	}
	var all Flags
	for _, item := range items {
		number, isNumber := value.AsInt(item)
		flag, isName := FlagNamed(value.Text(item))
		if !isNumber && !isName && !value.IsNone(item) {
			return 0, fmt.Errorf("%s is not a flag of regular expressions, such as IGNORECASE, MULTILINE or DOTALL", value.Repr(item))
		}
		all |= flag | Flags(number)
	}
	return all, nil
}
