package check

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/states/salt"
)

// textOf returns "" for an SLS that cannot be read, which compiling it reports.
func textOf(project *project.Project, sls string) string {
	file, err := project.Files.FindSLS(cmp.Or(project.Config.Saltenv, "base"), sls)
	if err != nil {
		return ""
	}
	source, err := file.Source()
	if err != nil {
		return ""
	}
	return source.Text
}

func isOrchestration(project *project.Project, sls string) bool {
	text := textOf(project, sls)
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
	for _, sls := range names {
		if isOrchestration(project, sls) {
			nodes = append(nodes, sim.Subject{Name: sls, SLS: []string{sls}, Orchestrates: true, Piece: true})
		}
	}
	return nodes
}

// doubtUnasked allows for an orchestration that nobody has named: it may come with a formula, and be for other sites.
func (t *trial) doubtUnasked(f *fault) {
	switch {
	case !t.Subject.Orchestrates || !t.Subject.Piece:
	case errors.Is(f.Error, salt.ErrNoNodes), f.code == MissingSource && f.Nearest == "":
		f.doubt("the orchestration may be meant for another site; name it to have it checked in full")
	case f.code != UnknownFunction && f.code != UnknownArgument && strings.Contains(textOf(t.project, t.Subject.SLS[0]), "pillar"):
		f.doubt("the orchestration may need a pillar of its own; name it, with --pillar-file")
	}
}
