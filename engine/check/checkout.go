package check

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
)

// pillars returns what stands for nodes in a checkout.
func (s Scope) pillars(ctx context.Context, project *project.Project) ([]sim.Subject, error) {
	checkout, err := sim.OpenCheckout(ctx, project, sim.CheckoutScope{Glob: s.Nodes, SLS: s.SLS, OS: s.OS})
	if err != nil {
		return nil, err
	}
	for i, subject := range checkout.Subjects {
		checkout.Subjects[i].Orchestrates = subject.Unreached && isOrchestration(project, subject.Tried)
	}
	return checkout.Subjects, nil
}

// lintKitchen names what of a checkout's kitchen.yml is not checked.
func lintKitchen(project *project.Project) []Finding {
	findings := unattached(BadProject, Error, project.KitchenErr)
	for _, skipped := range project.Kitchen.Skipped {
		findings = append(findings, unattached(KitchenSkipped, Warning, skipped)...)
	}
	return findings
}

// doubtUnreached allows for an SLS that is meant for another pillar or system than any that the checkout has.
func (t *trial) doubtUnreached(f *fault) {
	if t.Subject.Unreached && !f.holdsForAnyPillar() {
		f.disown("no pillar of the checkout leads to " + t.Subject.Tried + ", which may need another; name it, with --pillar-file")
	}
}

func (f *fault) holdsForAnyPillar() bool {
	if !f.Pos.Known() {
		return false
	}
	isPlain := func(text string) bool { return !strings.Contains(text, "{{") && !strings.Contains(text, "{%") }
	switch f.code {
	case UnknownFunction, UnknownArgument, Cycle:
		return true
	case MissingSource:
		return isPlain(f.SourceLine())
	case BadState, BadArgument, BadTemplate:
		_, err := jinja.Parse(f.Pos.Source, jinja.DefaultSyntax())
		if err != nil || isPlain(f.Pos.Source.Text) || errors.Is(f.Error, expr.ErrNoVariable) {
			return true
		}
	}
	return f.isSlip()
}

// isSlip passes over short words, any of which is one letter away from many others.
func (f *fault) isSlip() bool {
	const short = 3
	return len(f.Subject) > short && f.Nearest != "" && diag.IsSlip(f.Subject, f.Nearest)
}

// parseAll checks the Jinja syntax of a checkout's SLS files, also of those that are only imported or shipped.
func parseAll(project *project.Project, subjects []sim.Subject) (findings []Finding) {
	settings := project.Config
	if project.Checkout == "" || settings.JinjaSLSEnv.Len() > 0 || !strings.HasPrefix(settings.Renderer, "jinja") {
		return nil
	}
	formulas := project.Formula()
	for _, subject := range subjects {
		for _, sls := range subject.SLS {
			formula, _, _ := strings.Cut(sls, ".")
			formulas = append(formulas, formula)
		}
	}
	for _, formula := range slices.Compact(slices.Sorted(slices.Values(formulas))) {
		files, _ := project.Files.List("base", formula) // the compile has reported a bad name
		for _, file := range files {
			if path.Ext(file.Path) != ".sls" || file.Info.IsDir() {
				continue
			}
			source, err := file.Source()
			if err == nil && (!strings.HasPrefix(source.Text, "#!") || strings.HasPrefix(source.Text, "#!jinja")) {
				_, err = jinja.Parse(source, jinja.DefaultSyntax())
			}
			findings = append(findings, unattached(BadTemplate, Error, err)...)
		}
	}
	return findings
}
