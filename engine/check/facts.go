package check

import (
	"errors"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/minion"
	"gosalt/modules"
)

// usesMachineFact reports whether a template failed on a line that uses something made up. A slip of syntax
// or spelling fails whatever the facts are.
func (t *trial) usesMachineFact(f *fault) bool {
	if !f.Pos.Known() || diag.IsSlip(f.Subject, f.Nearest) && f.Nearest != "" || errors.Is(f.Error, expr.ErrNoVariable) {
		return false
	}
	if _, err := jinja.Parse(f.Pos.Source, jinja.DefaultSyntax()); err != nil {
		return false
	}
	trace := factTrace{env: t.Env, functions: t.project.Functions, guessed: len(t.madeUpAnswers()) > 0}
	line := int(f.Pos.Line)
	for _, tag := range jinja.Index(f.Pos.Source, jinja.DefaultSyntax()) {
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
	trace := factTrace{env: t.Env, functions: t.project.Functions, guessed: true, changing: true}
	var open []bool
	for _, tag := range jinja.Index(pos.Source, jinja.DefaultSyntax()) {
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
	env       *minion.Env
	functions modules.Table
	// guessed says that a command or the mine had no answer.
	guessed bool
	// changing follows only what commands may change: files too, but no grains.
	changing bool
	derived  []string
}

func (t *factTrace) uses(tag jinja.Tag) bool {
	return slices.ContainsFunc(tag.Reads, func(name jinja.Name) bool {
		if name.Variable != "salt" {
			return name.Variable == "grains" && !t.changing || slices.Contains(t.derived, name.Variable)
		}
		function := strings.Join(name.Steps, ".")
		switch module, verb, _ := strings.Cut(function, "."); {
		case !t.changing:
		case module == "grains":
			return false
		case module == "file":
			return !slices.Contains([]string{"join", "dirname", "basename", "normpath"}, verb)
		}
		switch t.functions[function].Subject {
		case modules.Facts:
			return true
		case modules.Answers:
			return t.guessed
		}
		return false
	})
}

func (t *factTrace) follow(tag jinja.Tag) {
	if !t.uses(tag) {
		return
	}
	for _, name := range tag.Defines {
		t.derived = append(t.derived, name.Variable)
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
	inner := factTrace{env: t.env, functions: t.functions, guessed: t.guessed, changing: t.changing}
	for _, own := range jinja.Index(source, jinja.DefaultSyntax()) {
		inner.follow(own)
	}
	for _, name := range tag.Defines {
		if slices.Contains(inner.derived, name.Variable) {
			t.derived = append(t.derived, name.Variable)
		}
	}
}
