package k8s

import (
	"gosalt/internal/host"
	"gosalt/states"
)

func (LabelAbsent) Twin() states.Twin {
	return states.Twin{Kind: labelKind, Place: "node", Prefix: "the node ", Prunable: true}
}

// Owns leaves out a label of another server than that of the settings, which could not be looked for again.
func (p LabelPresent) Owns() []host.Thing {
	if p.Node != (Node{Node: p.Node.Node}) {
		return nil
	}
	return []host.Thing{LabelAbsent{}.Twin().Thing(p.Name, p.Node.Node)}
}
