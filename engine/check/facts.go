package check

import (
	"errors"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

// origin is a set of the places that a template's values come from, besides the project.
type origin uint8

const (
	fromGrains origin = 1 << iota
	// fromFacts are the machine's packages, accounts, addresses and the like.
	fromFacts
	fromFiles
	// fromAnswers are those of commands and of the mine.
	fromAnswers
)

// failsOn reports whether a template failed on a line that uses a value of some origin. A slip of syntax
// or spelling fails whatever the value is.
func (t *trial) failsOn(f *fault, sought origin) bool {
	if f.code != BadTemplate && f.code != BadPillar {
		return false
	}
	if !f.Pos.Known() || f.isSlip() || errors.Is(f.Error, expr.ErrNoVariable) {
		return false
	}
	if _, err := jinja.Parse(f.Pos.Source, jinja.DefaultSyntax()); err != nil {
		return false
	}
	return t.uses(f.Pos, sought)
}

// isGiven reports whether a state has failed with an argument of some origin.
func (t *trial) isGiven(f *fault, sought origin) bool {
	if f.chunk == nil || f.code != StateFails && f.code != BadArgument {
		return false
	}
	return slices.ContainsFunc(f.chunk.Arguments.Entries(), func(argument value.Entry) bool {
		return argument.Pos.Known() && t.uses(argument.Pos, sought)
	})
}

func (t *trial) uses(pos diag.Pos, sought origin) bool {
	trace := factTrace{tags: &t.tags, env: t.Env, functions: t.project.Functions, sought: sought}
	line := int(pos.Line)
	for _, tag := range t.tags.of(pos.Source) {
		if tag.Lines[0] > line {
			break
		}
		if tag.Lines[1] >= line && trace.uses(tag) {
			return true
		}
		trace.followImport(tag)
		trace.follow(tag)
	}
	return false
}

// isUnderQuestion reports whether a line stands in an if or a for that asks the node what a run may change.
func (t *trial) isUnderQuestion(pos diag.Pos) bool {
	if !pos.Known() {
		return false
	}
	trace := factTrace{tags: &t.tags, env: t.Env, functions: t.project.Functions, sought: fromFacts | fromFiles | fromAnswers}
	var open []bool
	for _, tag := range t.tags.of(pos.Source) {
		if tag.Lines[0] > int(pos.Line) {
			break
		}
		switch keyword := tag.Keyword; {
		case keyword == "if", keyword == "for":
			open = append(open, trace.uses(tag))
		case len(open) == 0:
		case keyword == "elif":
			open[len(open)-1] = open[len(open)-1] || trace.uses(tag)
		case keyword == "endif", keyword == "endfor":
			open = open[:len(open)-1]
		}
		trace.followImport(tag)
		trace.follow(tag)
	}
	return slices.Contains(open, true)
}

// factTrace follows made-up values through a template's tags.
type factTrace struct {
	tags      *tagIndex
	env       *minion.Env
	functions modules.Table
	sought    origin
	derived   []string
}

func (t *factTrace) uses(tag jinja.Tag) bool {
	return slices.ContainsFunc(tag.Reads, func(name jinja.Name) bool {
		return t.originOf(name)&t.sought != 0 || slices.Contains(t.derived, name.Variable)
	})
}

func (t *factTrace) originOf(name jinja.Name) origin {
	function := strings.Join(name.Steps, ".")
	module, verb, _ := strings.Cut(function, ".")
	switch subject := t.functions[function].Subject; {
	case name.Variable == "grains", name.Variable == "salt" && module == "grains" && subject == modules.Facts:
		return fromGrains
	case name.Variable != "salt":
	case subject == modules.Facts:
		return fromFacts
	case subject == modules.Answers:
		return fromAnswers
	case module == "file" && !slices.Contains([]string{"join", "dirname", "basename", "normpath"}, verb):
		return fromFiles
	}
	return 0
}

func (t *factTrace) follow(tag jinja.Tag) {
	if !t.uses(tag) {
		return
	}
	for _, name := range tag.Defines {
		t.derived = append(t.derived, name.Variable)
	}
	// As in {% do found.append(answer) %}.
	if tag.Keyword == "do" && tag.Reads[0].Variable != "salt" {
		t.derived = append(t.derived, tag.Reads[0].Variable)
	}
}

// followImport takes over the names that another file derives from facts.
func (t *factTrace) followImport(tag jinja.Tag) {
	if tag.Loads == "" {
		return
	}
	file, err := t.env.Files.Find(t.env.Saltenv, tag.Loads)
	if err != nil {
		return
	}
	source, err := file.Source()
	if err != nil {
		return // the import itself has reported why not
	}
	inner := factTrace{tags: t.tags, env: t.env, functions: t.functions, sought: t.sought}
	for _, own := range t.tags.of(source) {
		inner.follow(own)
	}
	for _, name := range tag.Defines {
		if slices.Contains(inner.derived, name.Variable) {
			t.derived = append(t.derived, name.Variable)
		}
	}
}
