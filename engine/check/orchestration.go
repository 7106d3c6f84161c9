package check

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/states/salt"
)

// sourceOf returns an empty one for an SLS that cannot be read, which compiling it reports.
func sourceOf(project *project.Project, sls string) *diag.Source {
	file, err := project.Files.FindSLS(cmp.Or(project.Config.Saltenv, "base"), sls)
	if err != nil {
		return &diag.Source{}
	}
	source, err := file.Source()
	if err != nil {
		return &diag.Source{}
	}
	return source
}

func isOrchestration(project *project.Project, sls string) bool {
	text := sourceOf(project, sls).Text
	return slices.ContainsFunc([]string{"state", "function", "runner", "wait_for_event", "wheel", "parallel_runners"}, func(name string) bool {
		return strings.Contains(text, "salt."+name+":")
	})
}

// withOrchestrations runs the named SLS files on the controller if they are an orchestration. To a check of the
// whole project it adds each orchestration file.
func (s Scope) withOrchestrations(project *project.Project, nodes []sim.Subject) []sim.Subject {
	if slices.ContainsFunc(s.SLS, func(sls string) bool { return isOrchestration(project, sls) }) {
		return []sim.Subject{{Name: strings.Join(s.SLS, ", "), SLS: s.SLS, Orchestrates: true}}
	}
	if s.Nodes != "" || len(s.SLS) > 0 || project.Checkout != "" {
		return nodes
	}
	names, _ := project.Files.SLSNames(cmp.Or(project.Config.Saltenv, "base")) // the nodes report unreadable roots
	// Where one root lies within another, a file has two names.
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(strings.Count(a, "."), strings.Count(b, ".")) })
	seen := map[string]bool{}
	for _, sls := range names {
		source := sourceOf(project, sls)
		if !seen[source.Name] {
			nodes = append(nodes, Orchestration(project, sls)...)
		}
		seen[source.Name] = true
	}
	return nodes
}

// Orchestration returns the subject that checks an SLS on the controller, or none if the SLS is for nodes.
func Orchestration(project *project.Project, sls string) []sim.Subject {
	// What lies in files/ is there to be copied.
	if !isOrchestration(project, sls) || strings.Contains(sls, ".files.") {
		return nil
	}
	return []sim.Subject{{Name: sls, SLS: []string{sls}, Orchestrates: true, Piece: true}}
}

// doubtUnasked allows for an orchestration that nobody has named: it may come with a formula, and be for other sites.
func (t *trial) doubtUnasked(f *fault) {
	switch {
	case !t.Subject.Orchestrates || !t.Subject.Piece:
	case errors.Is(f.Error, salt.ErrNoNodes), f.code == MissingSource && f.Nearest == "":
		f.disown("the orchestration may be meant for another site; name it to have it checked in full")
	case f.code == UnknownFunction, f.code == UnknownArgument, !mayReadPillar(sourceOf(t.project, t.Subject.SLS[0]).Text):
	case f.holdsForAnyPillar():
		f.doubt("the orchestration may be meant for another site; name it to have it checked in full")
	default:
		f.disown("the orchestration may need a pillar of its own; name it, with --pillar-file")
	}
}

func mayReadPillar(text string) bool {
	return strings.Contains(text, "pillar") || strings.Contains(text, " import ")
}
