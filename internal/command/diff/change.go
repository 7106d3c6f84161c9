// Package diff tells what a change to a model or its formulas does to every node.
package diff

import (
	"strings"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// Kind is what a change is about.
type Kind string

const (
	Node   Kind = "node"
	Pillar Kind = "pillar"
	State  Kind = "state"
	File   Kind = "file"
	// Reaction is a service that restarts, or a state that runs, because of what it watches.
	Reaction Kind = "reaction"
	// Unmanaged is a file, package or service that stays on the node with no state looking after it.
	Unmanaged Kind = "unmanaged"
)

// Action is what happens to the subject of a change.
type Action string

const (
	Added    Action = "added"
	Removed  Action = "removed"
	Changed  Action = "changed"
	Fails    Action = "fails"
	Restarts Action = "restarts"
	Reloads  Action = "reloads"
	Runs     Action = "runs"
	Left     Action = "left behind"
)

// Heading names a change, whatever its particulars on each node.
type Heading struct {
	Kind    Kind
	Action  Action
	Subject string
}

// Change is one difference on one node. It is masked.
type Change struct {
	Heading
	// Source is the line that is responsible: in the new side or, for what is gone, the old.
	Source diag.Pos
	// Old and New are the values of a pillar key. Either may be nil.
	Old, New value.Value
	// Detail is lines of a unified diff, or a sentence.
	Detail string
	// Removes marks a state that now takes something off the node, such as a pkg.removed.
	Removes bool
}

// masks hide the secrets of both sides, as either may have moved to where no key gives it away.
type masks [2]*secret.Set

func (m masks) text(text string) string { return m[0].Text(m[1].Text(text)) }

func (m masks) label(text string) string { return m[0].Label(m[1].Label(text)) }

func (m masks) document(text string) string { return m[0].Document(m[1].Document(text)) }

// about returns the masks for text that names a state's requisites.
func (m masks) about(state *low.Chunk) masks {
	ids := engine.TargetIDs(state)
	return masks{m[0].Sparing(ids...), m[1].Sparing(ids...)}
}

func (m masks) value(key string, v value.Value) value.Value {
	return sim.Masked(m[0], key, sim.Masked(m[1], key, v))
}

// hiddenChange stands in for a difference that masking has swallowed.
const hiddenChange = "a secret has changed"

// valueDiff describes how one masked value became another. Either may be nil.
func valueDiff(old, updated value.Value) string {
	before, after := sim.YAML(old), sim.YAML(updated)
	if before == after {
		return hiddenChange + "\n"
	}
	return textDiff(before, after)
}

// textDiff is a unified diff without file names, and without a position if it has only one.
func textDiff(old, updated string) string {
	diff := strings.TrimPrefix(file.TextDiff(endLine(old), endLine(updated)), "--- \n+++ \n")
	if diff == "" {
		return "only the final newline differs\n"
	}
	if strings.HasPrefix(diff, "@@") && !strings.Contains(diff, "\n@@") {
		_, diff, _ = strings.Cut(diff, "\n")
	}
	return endLine(diff)
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
