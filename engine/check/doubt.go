package check

import (
	"errors"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/source/fileroots"
)

// qualify turns into warnings the errors that may only follow from what this check cannot see.
func (t *trial) qualify() {
	t.faults = slices.DeleteFunc(t.faults, t.followsFromBrokenSLS)
	t.excuseSample()
	for _, f := range t.faults {
		formula := t.absentFormula(f)
		t.doubtUnasked(f)
		t.doubtUnreached(f)
		switch {
		case formula != "":
			f.code = MissingFormula
			f.doubt("add a checkout of the formula that has " + formula + " with --formulas")
		case f.code == MissingRequisite && len(t.broken) > 0 && f.Nearest == "":
			f.doubt("it may be in an SLS that could not be read")
		case f.code == MissingRequisite && t.Subject.Piece && f.Nearest == "":
			f.doubt("it may be in another SLS of the formula; name those that run together")
		case len(t.madeUpAnswers()) > 0 && t.failsOn(f, fromAnswers):
			f.doubt("rests on a guess: the line uses a command or the mine; set simulate in gosalt.yml")
		case len(t.madeUpAnswers()) > 0 && t.isGiven(f, fromAnswers):
			f.doubt("rests on a guess: an argument comes from a command or the mine; set simulate in gosalt.yml")
		case t.failsOn(f, fromGrains|fromFacts):
			f.lacksFact = true
			f.doubt("rests on a guess: the line uses a grain or another fact of the machine; set simulate in gosalt.yml")
		}
	}
}

// followsFromBrokenSLS holds for a requisite that names something of an SLS whose fault is reported, or that
// may lie among the unknown includes of one.
func (t *trial) followsFromBrokenSLS(f *fault) bool {
	return f.code == MissingRequisite && slices.ContainsFunc(t.broken, func(source *diag.Source) bool {
		if source == nil {
			return false
		}
		if f.Nearest == "" && strings.Contains("\n"+source.Text, "\ninclude:") {
			return true
		}
		for line := range strings.Lines(source.Text) {
			if id, isKey := strings.CutSuffix(strings.TrimRight(line, " \r\n"), ":"); isKey && id == f.Subject {
				return true
			}
		}
		return false
	})
}

// foreignName returns the formula or the Python module that a fault misses, or "".
func foreignName(f *fault) string {
	subject := fileroots.Sought(f.Error)
	if errors.Is(f.Error, high.ErrNoSLS) || errors.Is(f.Error, jinja.ErrNotFound) || errors.Is(f.Error, catalog.ErrUnknown) {
		subject = diag.SubjectOf(f.Error)
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(subject, "/", "."), ".")
	return name
}

// absentFormula returns what a checkout needs from another formula, unless it looks like a slip.
func (t *trial) absentFormula(f *fault) string {
	// A fault without a place is in a name that the user gave.
	if t.project.Checkout == "" || !f.Pos.Known() || f.code == Unsupported || f.Nearest != "" {
		return ""
	}
	name, env := foreignName(f), t.Env
	if name == "" {
		return ""
	}
	known, _ := env.Files.SLSNames(env.Saltenv)
	known = slices.Clone(known)
	for i, sls := range known {
		known[i], _, _ = strings.Cut(sls, ".")
	}
	if f.code != MissingSource && (catalog.SaltStates().Has(name) || catalog.SaltFunctions().Has(name)) ||
		slices.Contains(known, name) || diag.Nearest(name, slices.Values(known)) != "" {
		return ""
	}
	return name
}
