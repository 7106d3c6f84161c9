package lsp

import (
	"context"
	"slices"
	"strings"
	"sync"

	"gosalt/engine/sim"
	"gosalt/internal/py/pattern"
	"gosalt/pillar/reclass"
)

// fewNodes is how many nodes are worth rendering while the user waits.
const fewNodes = 32

// node is a node of the project, or a pillar of a checkout.
type node struct {
	sim.Subject
	// probe is nil for one that the model lacks, and which is then a role by itself.
	probe *reclass.Probe
	role  *role
	// loaded has the pillar and its secrets, and renders nothing.
	loaded func() *sim.Rendering
}

// role is what the nodes with the same classes share.
type role struct {
	// name holds across snapshots.
	name  string
	edges func() []reclass.Edge
}

func (s *site) findNodes(ctx context.Context, glob string) error {
	subjects, err := s.subjects(ctx, glob)
	s.nodes = make([]*node, len(subjects))
	_ = sim.Each(context.WithoutCancel(ctx), subjects, nil, func(_ context.Context, i int, subject sim.Subject) error {
		n := &node{Subject: subject}
		n.loaded = sync.OnceValue(func() *sim.Rendering { return sim.StartRenderingOf(ctx, s.project, subject) })
		if models := s.project.Pillar.Models; s.model != nil && subject.Node != "" {
			n.probe = s.model.Probe(subject.Node, models[len(models)-1].Options)
		}
		s.nodes[i] = n
		return nil
	})
	roles := map[string]*role{}
	for _, n := range s.nodes {
		own := &role{name: n.String(), edges: func() []reclass.Edge { return nil }}
		if n.probe != nil {
			own = &role{name: n.probe.Role, edges: sync.OnceValue(n.probe.Edges)}
		}
		if roles[own.name] == nil {
			roles[own.name] = own
		}
		n.role = roles[own.name]
	}
	return err
}

// subjects goes on past a config node with faults, which would leave validate without any node.
func (s *site) subjects(ctx context.Context, glob string) (subjects []sim.Subject, err error) {
	if s.project.Checkout != "" {
		checkout, err := sim.OpenCheckout(ctx, s.project, sim.CheckoutScope{Glob: glob, PillarsOnly: true})
		if err != nil {
			return nil, err
		}
		return checkout.Subjects, nil
	}
	names, err := s.project.SelectAll(glob)
	if s.project.NameFaults() != nil {
		names = slices.DeleteFunc(s.project.Names(), func(name string) bool { return glob != "" && !pattern.Glob(glob, name) })
		err = nil
	}
	for _, name := range names {
		subjects = append(subjects, sim.Subject{Node: name})
	}
	return subjects, err
}

// onePerRole returns the first node of each role, and the others.
func onePerRole(nodes []*node) (first, others []*node) {
	seen := map[*role]bool{}
	for _, n := range nodes {
		if seen[n.role] {
			others = append(others, n)
		} else {
			first = append(first, n)
		}
		seen[n.role] = true
	}
	return first, others
}

// sample returns at most count nodes, of as many roles as it can.
func sample(nodes []*node, count int) []*node {
	first, others := onePerRole(nodes)
	return append(first, others...)[:min(count, len(nodes))]
}

func namesOf(nodes []*node) []string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.String()
	}
	return names
}

// distinct keeps the order.
func distinct[T comparable](items []T) (kept []T) {
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		if !seen[item] {
			kept = append(kept, item)
		}
		seen[item] = true
	}
	return kept
}

// reached returns the nodes that a file has a bearing on, the surest first.
func (v view) reached(f file) []*node {
	those := func(holds func(*node) bool) []*node {
		return slices.DeleteFunc(slices.Clone(v.nodes), func(n *node) bool { return !holds(n) })
	}
	switch f.purpose {
	case modelFile:
		content, _ := v.content(f.path)
		mayDerive := strings.Contains(content, "storage:")
		has := map[*role]bool{}
		first, _ := onePerRole(v.nodes)
		for _, n := range first {
			has[n.role] = f.name != "" && slices.ContainsFunc(n.role.edges(), func(edge reclass.Edge) bool { return edge.Class == f.name })
		}
		return those(func(n *node) bool {
			return has[n.role] || n.probe != nil && (n.probe.File == "" && mayDerive || n.probe.File != "" && v.real(n.probe.File) == f.path)
		})
	case otherFile:
		return v.nodes
	}
	// Another node of a role may take another branch of a formula than the one that was surveyed.
	formula, _, _ := strings.Cut(f.name, "/")
	return distinct(slices.Concat(
		those(func(n *node) bool { return v.hasRead(n, f.purpose, f.name) || slices.Contains(n.PillarFiles, f.path) }),
		those(func(n *node) bool { return v.roles[n.role.name] == nil || v.hasRead(n, f.purpose, formula+"/init.sls") }),
	))
}

// audience is reached, or else all nodes.
func (v view) audience(f file) []*node {
	if nodes := v.reached(f); len(nodes) > 0 {
		return nodes
	}
	return v.nodes
}
