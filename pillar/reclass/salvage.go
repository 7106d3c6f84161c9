package reclass

import (
	"slices"

	"gosalt/internal/value"
)

// Salvage returns a pillar with one top-level parameter of a node that does not resolve, from the classes that can
// be read. If all can, it also has the classes and applications. The error holds that parameter's own faults.
func (inv *Inventory) Salvage(name string, options NodeOptions, key string) (*value.Dict, error) {
	subject, err := inv.subject(name, options)
	if err != nil {
		return nil, err
	}
	walked := inv.walk(subject, false)
	role := walked.role
	layers := append(sections(walked.visits, parametersOf), subject.parameters, subject.overrides)
	node := merged{subject: subject, role: role, parameters: mergeMappings(present(layers...))}
	r, release := inv.resolver(node, inv.answerer(node))
	defer release()
	parameters := value.NewDict()
	if target, missing := r.lookup(r.root, nil, []string{key}); missing == nil && target != nil {
		parameters.With(key, value.DeepCopy(r.value(target, nil).value))
	}
	if len(r.faults) > 0 {
		return nil, distinct(r.faults)
	}
	if role.err != nil {
		return parameters, nil //nolint:nilerr // the caller has those faults
	}
	part := Node{Name: name, Parameters: parameters, Classes: slices.Clip(role.classes), environment: node.environment}
	part.Applications, _ = inv.applicationsOf(node)
	return part.Pillar(), nil
}
