package repo

import (
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
)

// source is one entry of sources.list(5).
type source struct {
	disabled         bool
	kind, uri, suite string
	// options holds name=value pairs, such as arch=amd64,arm64.
	options, components []string
	comment             string
}

var errNotASource = errors.New(`a source reads "deb [OPTIONS] URI SUITE COMPONENT...", or ends in a directory such as "./"`)

// parseSource reads the one-line format. A source that is commented out is disabled.
func parseSource(line string) (s source, err error) {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	s.disabled = strings.HasPrefix(line, "#")
	line, s.comment, _ = strings.Cut(strings.TrimLeft(line, "# \t"), "#")
	s.comment = strings.TrimSpace(s.comment)
	words := strings.Fields(line)
	if len(words) < 3 || words[0] != "deb" && words[0] != "deb-src" || strings.ContainsAny(line+s.comment, "\r\n") {
		return s, errNotASource
	}
	s.kind, words = words[0], words[1:]
	if bracketed, ok := strings.CutPrefix(strings.Join(words, " "), "["); ok {
		options, rest, _ := strings.Cut(bracketed, "]")
		s.options, words = strings.Fields(options), strings.Fields(rest)
	}
	if len(words) < 2 || !strings.Contains(words[0], ":") {
		return s, errNotASource
	}
	s.uri, s.suite, s.components = words[0], words[1], words[2:]
	return s, nil
}

// check refuses what would make apt reject all of its sources.
func (s source) check() error {
	reread, err := parseSource(s.String())
	if err != nil || !reread.equals(s) || strings.HasSuffix(s.suite, "/") != (len(s.components) == 0) {
		return errNotASource
	}
	if slices.ContainsFunc(s.options, func(option string) bool { return strings.Index(option, "=") < 1 || strings.HasSuffix(option, "=") }) {
		return errors.New("each option of a source reads name=value")
	}
	return nil
}

func (s source) String() string {
	words := []string{s.kind}
	if s.disabled {
		words = []string{"#", s.kind}
	}
	if len(s.options) > 0 {
		words = append(words, "["+strings.Join(s.options, " ")+"]")
	}
	words = append(append(words, s.uri, s.suite), s.components...)
	if s.comment != "" {
		words = append(words, "#", s.comment)
	}
	return strings.Join(words, " ")
}

// describe is String without the password.
func (s source) describe() string {
	s.uri = host.PublicURL(s.uri)
	return s.String()
}

func (s source) option(name string) string {
	for _, option := range s.options {
		if text, ok := strings.CutPrefix(option, name+"="); ok {
			return text
		}
	}
	return ""
}

func (s *source) setOption(name, text string) {
	if text != "" && s.option(name) != text {
		others := slices.DeleteFunc(slices.Clone(s.options), func(option string) bool { return strings.HasPrefix(option, name+"=") })
		s.options = slices.Concat(others, []string{name + "=" + text})
	}
}

// overlaps reports whether two sources fetch some of the same lists.
func (s source) overlaps(other source) bool {
	shared := func(component string) bool { return slices.Contains(other.components, component) }
	return s.address() == other.address() &&
		(len(s.components) == 0 || len(other.components) == 0 || slices.ContainsFunc(s.components, shared))
}

// address is what sources have in common if they may overlap.
type address struct{ kind, uri, suite string }

func (s source) address() address { return address{s.kind, strings.TrimRight(s.uri, "/"), s.suite} }

func (s source) equals(other source) bool {
	return s.overlaps(other) && s.disabled == other.disabled && s.comment == other.comment &&
		sameWords(s.options, other.options) && sameWords(s.components, other.components)
}

func sameWords(a, b []string) bool { return len(without(a, b)) == 0 && len(without(b, a)) == 0 }

func without(words, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(unwanted, word) })
}

// stanzaSources expands a stanza of a .sources file, which stands for each type with each URI and suite.
func stanzaSources(stanza deb822.Paragraph) (sources []source) {
	common := source{components: stanza.Words("Components")}
	common.disabled = slices.Contains([]string{"no", "false", "off", "0"}, strings.ToLower(stanza.Get("Enabled")))
	for field, text := range stanza.Fields() {
		switch name := optionOf(field); name {
		case "types", "uris", "suites", "components", "enabled":
		default:
			if !strings.Contains(text, "\n") { // an embedded key has no one-line form
				common.setOption(name, strings.Join(strings.Fields(text), ","))
			}
		}
	}
	for _, common.kind = range stanza.Words("Types") {
		for _, common.uri = range stanza.Words("URIs") {
			for _, common.suite = range stanza.Words("Suites") {
				sources = append(sources, common)
			}
		}
	}
	return sources
}

// renamedOptions pairs the options whose names differ between the two formats.
func renamedOptions() [][2]string {
	return [][2]string{{"arch", "Architectures"}, {"lang", "Languages"}, {"target", "Targets"}, {"signed-by", "Signed-By"}}
}

func optionOf(field string) string {
	for _, names := range renamedOptions() {
		if strings.EqualFold(names[1], field) {
			return names[0]
		}
	}
	return strings.ToLower(field)
}

func fieldOf(option string) string {
	for _, names := range renamedOptions() {
		if names[0] == option {
			return names[1]
		}
	}
	return strings.ToUpper(option[:1]) + option[1:]
}

// into writes the source into a stanza, whose other fields stay.
func (s source) into(stanza deb822.Paragraph) deb822.Paragraph {
	stanza = stanza.With("Types", s.kind).With("URIs", s.uri).With("Suites", s.suite).With("Components", strings.Join(s.components, " "))
	for _, option := range s.options {
		if name, text, _ := strings.Cut(option, "="); name != "" {
			stanza = stanza.With(fieldOf(name), strings.ReplaceAll(text, ",", " "))
		}
	}
	if s.disabled {
		return stanza.With("Enabled", "no")
	}
	return stanza.With("Enabled", "")
}

// outOf returns the stanzas that say all that stanza does, apart from this one of its sources.
func (s source) outOf(stanza deb822.Paragraph) (rest []deb822.Paragraph) {
	for _, axis := range [][2]string{{"Types", s.kind}, {"URIs", s.uri}, {"Suites", s.suite}} {
		if others := without(stanza.Words(axis[0]), axis[1:]); len(others) > 0 {
			rest = append(rest, stanza.With(axis[0], strings.Join(others, " ")))
		}
		stanza = stanza.With(axis[0], axis[1])
	}
	return rest
}
