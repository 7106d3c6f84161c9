package reclass

import (
	"slices"

	"gosalt/internal/diag"
)

// noteRemovals keeps role.overruled up to date with a class that has just been merged.
func (r *role) noteRemovals(class *entity) {
	r.overruled = append(r.overruled, class.removals...)
	r.overruled = slices.DeleteFunc(r.overruled, func(removal include) bool {
		return slices.Contains(class.applications, removal.name)
	})
}

// applicationsOf returns a node's applications, and a warning for each that a class has removed in vain.
func (m *model) applicationsOf(node merged) (applications []string, warnings []*diag.Error) {
	applications = slices.Clone(node.role.applications)
	if m.settings.kapitan {
		applications = without(applications, node.role.overruled)
	}
	applications = node.applyTo(applications)
	for _, removal := range node.role.overruled {
		if slices.Contains(applications, removal.name) && !slices.Contains(node.applications, removal.name) {
			warning := diag.Errorf(removal.pos, "~%s has no effect: an earlier class has added it", removal.name)
			warnings = append(warnings, warning.Note("a class removes only what its own classes were first to add; "+
				"remove it in the node, or in a class that lists both"))
		}
	}
	return applications, warnings
}
