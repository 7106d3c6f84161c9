package reclass

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
	"gosalt/internal/py/shellwords"
)

// rules are the settings that hold patterns, compiled.
type rules struct {
	mappings []classMapping
	// ignored matches the classes that may be missing. If it is nil, none may.
	ignored *pattern.Regexp
}

// classMapping gives classes to the nodes that match a regexp or, without one, a glob.
type classMapping struct {
	glob    string
	regexp  *pattern.Regexp
	classes []string
}

func newRules(settings *Settings) (*rules, error) {
	var faults diag.List
	compiled := &rules{}
	for _, line := range settings.ClassMappings {
		mapping, err := parseClassMapping(line)
		if err != nil {
			faults.Add(fmt.Errorf("cannot read the class mapping %q: %w", line, err))
		}
		compiled.mappings = append(compiled.mappings, mapping)
	}
	if settings.IgnoreClassNotFound {
		var err error
		if compiled.ignored, err = pattern.Compile(strings.Join(settings.IgnoreClassNotFoundRegexp, "|"), 0); err != nil {
			faults.Add(fmt.Errorf("cannot read ignore_class_notfound_regexp: %w", err))
		}
	}
	return compiled, faults.Err()
}

func parseClassMapping(line string) (mapping classMapping, err error) {
	if quoted, ok := strings.CutPrefix(line, "/"); ok {
		source, rest, closed := cutRegexp(quoted)
		if !closed {
			return mapping, errors.New("its closing slash is missing")
		}
		mapping.regexp, err = pattern.Compile(source, 0)
		if err == nil {
			mapping.classes, err = shellwords.Split(rest)
		}
		return mapping, err
	}
	words, err := shellwords.Split(line)
	if err != nil || len(words) == 0 {
		return mapping, err
	}
	return classMapping{glob: words[0], classes: words[1:]}, nil
}

// cutRegexp reads up to the closing slash. A backslash escapes only a slash or another backslash.
func cutRegexp(quoted string) (source, rest string, closed bool) {
	var text []byte
	for i := 0; i < len(quoted); i++ {
		if quoted[i] == '/' {
			return string(text), quoted[i+1:], true
		}
		if strings.HasPrefix(quoted[i:], `\/`) || strings.HasPrefix(quoted[i:], `\\`) {
			i++
		}
		text = append(text, quoted[i])
	}
	return "", "", false
}

// classesFor returns the classes that the mappings give a node.
func (r *rules) classesFor(node string) ([]include, error) {
	var includes []include
	for _, mapping := range r.mappings {
		classes, err := mapping.apply(node)
		if err != nil {
			return nil, fmt.Errorf("cannot apply the class mapping /%s/: %w", mapping.regexp, err)
		}
		for _, class := range classes {
			includes = append(includes, include{name: class})
		}
	}
	return includes, nil
}

func (m classMapping) apply(node string) ([]string, error) {
	if m.regexp == nil {
		if pattern.Glob(m.glob, node) {
			return m.classes, nil
		}
		return nil, nil
	}
	match, err := m.regexp.Search(node)
	if match == nil {
		return nil, err
	}
	classes := slices.Clone(m.classes)
	for i := range classes {
		if classes[i], err = match.Expand(classes[i]); err != nil {
			return nil, err
		}
	}
	return classes, nil
}

func (r *rules) ignores(class string) (bool, error) {
	if r.ignored == nil {
		return false, nil
	}
	match, err := r.ignored.Match(class)
	return match != nil, err
}
