package cmd

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Environment is NAME=value pairs.
type Environment []string

func (e *Environment) DecodeArg(given value.Value) error {
	var mappings []*value.Dict
	if err := args.Decode(&mappings, given); err != nil {
		return args.Mismatch("a mapping, or a list of mappings", given)
	}
	for _, mapping := range mappings {
		for key, setting := range mapping.All() {
			name := value.Text(key)
			if name == "" || strings.Contains(name, "=") {
				return fmt.Errorf("%q cannot be the name of a variable", name)
			}
			if value.IsNone(setting) {
				setting = value.Str("")
			}
			*e = append(*e, name+"="+value.Text(setting))
		}
	}
	return nil
}

// lookup returns the last value that pairs give to name.
func lookup(pairs []string, name string) string {
	for _, pair := range slices.Backward(pairs) {
		if setting, ok := strings.CutPrefix(pair, name+"="); ok {
			return setting
		}
	}
	return ""
}

// cLocale keeps the output of commands in English, where formulas search it.
func cLocale() []string {
	return []string{
		"LC_CTYPE=C", "LC_NUMERIC=C", "LC_TIME=C", "LC_COLLATE=C", "LC_MONETARY=C", "LC_MESSAGES=C", "LC_PAPER=C",
		"LC_NAME=C", "LC_ADDRESS=C", "LC_TELEPHONE=C", "LC_MEASUREMENT=C", "LC_IDENTIFICATION=C", "LANGUAGE=C",
	}
}
