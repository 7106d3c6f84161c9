package cp

import (
	"strings"

	"gosalt/internal/py/pattern"
)

// Patterns select relative paths. Each is a glob or, after "E@", a regular expression.
type Patterns []string

// Match reports whether any pattern matches.
func (p Patterns) Match(relative string) (bool, error) {
	for _, one := range p {
		source, isRegexp := strings.CutPrefix(one, "E@")
		if !isRegexp {
			if pattern.Glob(one, relative) {
				return true, nil
			}
			continue
		}
		compiled, err := pattern.Compile(source, 0)
		if err != nil {
			return false, err
		}
		if match, err := compiled.Search(relative); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}

// Filter holds the arguments that select part of a tree.
type Filter struct {
	Include Patterns `salt:"include_pat" doc:"Take only the relative paths that match one of these globs or, after E@, regular expressions."`
	Exclude Patterns `salt:"exclude_pat" doc:"Leave out the relative paths that match one of these globs or, after E@, regular expressions."`
}

// Admits reports whether a path is included and not excluded.
func (f Filter) Admits(relative string) (bool, error) {
	if len(f.Include) > 1 || len(f.Include) == 1 && f.Include[0] != "" {
		if included, err := f.Include.Match(relative); !included {
			return false, err
		}
	}
	excluded, err := f.Exclude.Match(relative)
	return !excluded && err == nil, err
}
