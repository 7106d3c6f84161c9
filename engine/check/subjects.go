package check

import (
	"context"
	"slices"

	"gosalt/engine/project"
	"gosalt/engine/sim"
)

// subjects returns each node or pillar of the scope, on each of its systems.
func (s Scope) subjects(ctx context.Context, project *project.Project) (subjects []sim.Subject, err error) {
	if s.Subjects != nil {
		return s.Subjects, nil
	}
	if project.Checkout != "" {
		subjects, err = s.pillars(ctx, project)
	} else {
		subjects, err = s.nodes(project)
	}
	if err != nil {
		return nil, err
	}
	subjects = s.withOrchestrations(project, subjects)
	if len(s.OS) == 0 {
		_, err := project.OS("")
		return subjects, err
	}
	var matrix []sim.Subject
	for i, system := range s.OS {
		if _, err := project.OS(system); err != nil {
			return nil, err
		}
		if slices.Contains(s.OS[:i], system) {
			continue
		}
		for _, subject := range subjects {
			subject.Profile.OS = system
			if len(s.OS) > 1 {
				subject.Name = subject.String() + " on " + system
			}
			matrix = append(matrix, subject)
		}
	}
	return matrix, nil
}

func (s Scope) nodes(project *project.Project) ([]sim.Subject, error) {
	if err := project.NameFaults(); err != nil {
		return nil, err
	}
	names, err := project.SelectAll(s.Nodes)
	if err != nil {
		return nil, err
	}
	subjects := make([]sim.Subject, len(names))
	for i, name := range names {
		subjects[i] = sim.Subject{Node: name, SLS: s.SLS}
	}
	if s.Nodes == "" {
		subjects = append(subjects, s.samples(project)...)
	}
	return subjects, nil
}
