package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
)

// factPatterns match Jinja. facts reads what a simulated node always makes up, and answers what it does
// unless the project has told it.
type factPatterns struct{ facts, answers, imports *regexp.Regexp }

var patterns = sync.OnceValue(func() factPatterns {
	return factPatterns{
		facts:   regexp.MustCompile(`(^|[^\w.'"])grains(\.|\[)|salt\W+(grains\W+(get|item)|network|dnsutil|dig|pkg|user|group|service|disk|mount)\b`),
		answers: regexp.MustCompile(`salt\W+(cmd|mine)\b`),
		imports: regexp.MustCompile(`from\s+['"]([^'"]+)['"]\s+import\b`),
	}
})

// usesMachineFact reports whether a template failed on a line that uses something made up. A slip of syntax
// or spelling fails whatever the facts are.
func (t *trial) usesMachineFact(f *fault) bool {
	// A short name is near many others.
	isSlip := func(note string) bool { return isSuggestion(note) && len(note) > len("did you mean short?") }
	if !f.Pos.Known() || slices.ContainsFunc(f.Notes, isSlip) || strings.HasSuffix(f.Cause.Error(), "is undefined") {
		return false
	}
	if _, err := jinja.Parse(f.Pos.Source, jinja.DefaultSyntax()); err != nil {
		return false
	}
	trace := factTrace{guessed: len(t.madeUpAnswers()) > 0}
	lines := strings.Split(f.Pos.Source.Text, "\n")
	for _, line := range lines[:min(f.Pos.Line, len(lines))] {
		if source := t.imported(line); source != nil {
			trace.followImport(line, source)
		}
		trace.follow(line)
	}
	// A line without a brace continues a tag.
	line := f.SourceLine()
	return trace.uses(line[max(strings.Index(line, "{"), 0):])
}

// imported returns the file that a line imports names from, or nil.
func (t *trial) imported(line string) *diag.Source {
	match := patterns().imports.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	file, err := t.Node.Env.Files.Find(t.Node.Env.Saltenv, match[1])
	if err != nil {
		return nil
	}
	source, _ := file.Source() // the import itself has reported why not
	return source
}

// factTrace follows made-up values through a template's text.
type factTrace struct {
	guessed bool
	derived []string
}

func (t *factTrace) uses(code string) bool {
	return patterns().facts.MatchString(code) || t.guessed && patterns().answers.MatchString(code) ||
		slices.ContainsFunc(identifiers(code), func(name string) bool { return slices.Contains(t.derived, name) })
}

func (t *factTrace) follow(line string) {
	for _, form := range [][2]string{{" set ", "="}, {" for ", " in "}} {
		_, rest, _ := strings.Cut(line, form[0])
		if names, expression, found := strings.Cut(rest, form[1]); found && t.uses(expression) {
			t.derived = append(t.derived, identifiers(names)...)
		}
	}
}

func (t *factTrace) followImport(line string, source *diag.Source) {
	inner := factTrace{guessed: t.guessed}
	for line := range strings.Lines(source.Text) {
		inner.follow(line)
	}
	for _, name := range identifiers(line) {
		if slices.Contains(inner.derived, name) {
			t.derived = append(t.derived, name)
		}
	}
}

// identifiers returns the names in a piece of Jinja, without those of attributes.
func identifiers(code string) []string {
	names := strings.FieldsFunc(code, func(char rune) bool {
		return char != '_' && char != '.' && !unicode.IsLetter(char) && !unicode.IsDigit(char)
	})
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, ".")
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
