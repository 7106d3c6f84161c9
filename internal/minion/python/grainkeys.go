package python

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// SetsGrain reports whether the text of a grain module gives a key of that name a value.
func (s *Sources) SetsGrain(name string) bool {
	return slices.ContainsFunc(s.byKind[Grains](), func(m *module) bool { return slices.Contains(m.keys, name) })
}

// MaySetGrain is SetsGrain, but also holds if a module's text does not show all of its keys. Formulas ask
// for grains that no node has, such as noservices, and each such question would start Python.
func (s *Sources) MaySetGrain(name string) bool {
	return s.SetsGrain(name) || slices.ContainsFunc(s.byKind[Grains](), func(m *module) bool { return m.hiddenKeys })
}

type keyPatterns struct {
	// assigned finds `{'key':` and `['key'] =`.
	assigned *regexp.Regexp
	// plainDict is {} or a display of one written key.
	plainDict *regexp.Regexp
	// keyed is what follows a variable whose written key is set, or reached into.
	keyed *regexp.Regexp
	word  *regexp.Regexp
}

var patterns = sync.OnceValue(func() keyPatterns {
	const key = `['"]([\w.-]+)['"]`
	return keyPatterns{
		assigned:  regexp.MustCompile(`(?:[{,]\s*|\[)` + key + `\s*(?::|\]\s*=[^=])`),
		plainDict: regexp.MustCompile(`^\{(?:` + key + `:[^,{}]*)?\}$`),
		keyed:     regexp.MustCompile(`^\[` + key + `\]\s*(?:=[^=]|[.[])`),
		word:      regexp.MustCompile(`\w+`),
	}
})

func (m *module) scanKeys() {
	for _, match := range patterns().assigned.FindAllStringSubmatch(m.source.Text, -1) {
		m.keys = append(m.keys, match[1])
	}
	m.hiddenKeys = m.open || !showsAllKeys(m.source.Text)
}

// showsAllKeys holds if each return gives a plain dict, or a variable that is only ever set to one or
// indexed by a written key. Anything else may hide a key.
func showsAllKeys(text string) bool {
	p, returned := patterns(), map[string]bool{}
	var others []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		result, returns := strings.CutPrefix(line, "return ")
		switch {
		case strings.HasPrefix(line, "#"), line == "return", returns && p.plainDict.MatchString(result):
		case returns && p.word.FindString(result) == result:
			returned[result] = true
		case strings.Contains(line, "return"), strings.Contains(line, "lambda"), strings.HasPrefix(line, "@"):
			return false
		default:
			others = append(others, line)
		}
	}
	for _, line := range others {
		for _, span := range p.word.FindAllStringIndex(line, -1) {
			if !returned[line[span[0]:span[1]]] {
				continue
			}
			rest := line[span[1]:]
			assigned, assigns := strings.CutPrefix(rest, " = ")
			if plain := p.keyed.MatchString(rest) || assigns && p.plainDict.MatchString(assigned); span[0] > 0 || !plain {
				return false
			}
		}
	}
	return true
}
