package check

import (
	"slices"

	"gosalt/engine/node"
)

// subjects returns each node or pillar of the scope, on each of its systems.
func (s Scope) subjects(project *node.Project) ([]Subject, error) {
	find := s.nodes
	if project.Checkout != "" {
		find = s.pillars
	}
	subjects, err := find(project)
	if err != nil {
		return nil, err
	}
	if len(s.OS) == 0 {
		_, err := OS(project, "")
		return subjects, err
	}
	var matrix []Subject
	for i, system := range s.OS {
		if _, err := OS(project, system); err != nil {
			return nil, err
		}
		if slices.Contains(s.OS[:i], system) {
			continue
		}
		for _, subject := range subjects {
			if subject.Profile.OS = system; len(s.OS) > 1 {
				subject.Name = subject.String() + " on " + system
			}
			matrix = append(matrix, subject)
		}
	}
	return matrix, nil
}

func (s Scope) nodes(project *node.Project) ([]Subject, error) {
	if err := project.NameFaults(); err != nil {
		return nil, err
	}
	names, err := project.SelectAll(s.Nodes)
	if err != nil {
		return nil, err
	}
	subjects := make([]Subject, len(names))
	for i, name := range names {
		subjects[i] = Subject{Node: name, SLS: s.SLS}
	}
	return subjects, nil
}
