package sim

import (
	"strings"
	"unicode"

	"gosalt/engine/project"
)

// perRole is enough for a quorum, and for a template that treats the first and the last node apart.
const perRole = 3

// sample keeps the cost of an orchestration from growing with the site. The nil sample leaves no node out.
type sample struct {
	project *project.Project
	// leftOut says of each node that a step has reached whether it is left out. That holds for all later steps,
	// which may rest on the earlier ones.
	leftOut map[string]bool
}

// choose takes the first nodes of each role among those of one step.
func (s *sample) choose(names []string) {
	if s == nil {
		return
	}
	taken := map[string]int{}
	for _, name := range names {
		role := s.roleOf(name)
		if _, decided := s.leftOut[name]; !decided {
			s.leftOut[name] = taken[role] >= perRole
		}
		if !s.leftOut[name] {
			taken[role]++
		}
	}
}

func (s *sample) leavesOut(name string) bool { return s != nil && s.leftOut[name] }

// roleOf is the same for nodes with the same classes. Without a model, it is the name less its digits.
func (s *sample) roleOf(name string) string {
	for _, model := range s.project.Pillar.Models {
		if probe := model.Probe(name, model.Options); probe != nil {
			return probe.Role
		}
	}
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}
