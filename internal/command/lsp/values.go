package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// group is the nodes on which a key has the same value, which is nil if they lack it.
type group struct {
	value value.Value
	nodes []*node
	// places are the winning definitions, in the order of the nodes.
	places []diag.Pos
}

// asksModel holds if the model alone answers for a document, which takes no rendering.
func (s *site) asksModel(d *document) bool {
	if d.purpose == modelFile {
		return true
	}
	_, err := s.project.Pillar.Roots.Find(s.saltenv(), "top.sls")
	isOnlySource := err != nil && len(s.project.Config.ExtPillar) <= 1 && len(s.project.Pillar.Files) == 0
	return s.model != nil && isOnlySource && s.project.Checkout == ""
}

// entry is zero if the node has no such key.
func (n *node) entry(key string, asksModel bool) value.Entry {
	if n.probe != nil && (asksModel || n.loaded().Pillar == nil) {
		return n.probe.Entry(key)
	}
	if n.loaded().Pillar == nil {
		return value.Entry{}
	}
	entry, _ := n.loaded().Entry(key)
	return entry
}

// groups returns the largest first. It asks only a few nodes where all would take long, and says how many it leaves out.
func (v view) groups(ctx context.Context, d *document, key string) (groups []*group, unasked int) {
	all, asksModel := v.audience(d.file), v.asksModel(d)
	nodes := sample(all, fewNodes)
	if asksModel && !slices.ContainsFunc(sample(nodes, 4), func(n *node) bool { return isMapping(n.entry(key, true).Value) }) {
		nodes = all
	}
	entries := make([]value.Entry, len(nodes))
	for i := 0; i < len(nodes) && ctx.Err() == nil; i++ {
		entries[i] = nodes[i].entry(key, asksModel)
	}
	byValue := map[string]*group{}
	for i, entry := range entries {
		var written string
		if entry.Value != nil {
			written = value.Repr(entry.Value)
		}
		if byValue[written] == nil {
			byValue[written] = &group{value: entry.Value}
			groups = append(groups, byValue[written])
		}
		same := byValue[written]
		same.nodes = append(same.nodes, nodes[i])
		if entry.Value != nil && entry.Pos.Known() {
			same.places = append(same.places, entry.Pos)
		}
	}
	weight := func(g *group) int { return min(len(g.places), 1) * len(g.nodes) }
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(weight(b), weight(a)) })
	return groups, len(all) - len(nodes)
}

func isMapping(v value.Value) bool { return v != nil && v.Type() == "dict" }

// masked hides what is a secret on any role of the group.
func (v view) masked(g *group, key string) value.Value {
	v.masking.Lock()
	defer v.masking.Unlock()
	shown := g.value
	// A pillar that is loaded has a stand-in for each encrypted value.
	if loaded := g.nodes[0].entry(key, false).Value; loaded != nil && strings.Contains(value.Repr(loaded), secret.Placeholder) {
		shown = loaded
	}
	first, _ := onePerRole(g.nodes)
	for _, n := range first {
		shown = sim.Masked(v.secretsOf(n), key, shown)
	}
	return shown
}

func (v view) secretsOf(n *node) *secret.Set {
	secrets, pillar := n.loaded().Secrets, value.Value(n.loaded().Pillar)
	if n.loaded().Pillar == nil {
		secrets = &secret.Set{}
		pillar = value.OrNone(n.entry("", true).Value)
		secrets.Collect(pillar)
	}
	for key := range v.secretKeys {
		if text, ok := value.Lookup(pillar, key, ":").(value.Str); ok {
			secrets.Add(string(text))
		}
	}
	return secrets
}

// history is empty if the model cannot tell.
func (s *site) history(n *node, key string) reclass.Explanation {
	if n.probe == nil {
		return reclass.Explanation{}
	}
	trace, err := sim.Trace(s.project, n.Node)
	if err != nil {
		return reclass.Explanation{}
	}
	explanation, err := trace.Explain(key)
	if err != nil {
		return reclass.Explanation{}
	}
	return *explanation
}
