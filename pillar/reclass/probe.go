package reclass

import (
	"iter"
	"slices"
	"sync"

	"gosalt/internal/value"
	"gosalt/pillar/reclass/syntax"
)

// Probe answers for single keys of a node, from those of its files that can be read. It resolves no more than it is
// asked for, and is safe for concurrent use.
type Probe struct {
	// Role is the same for the nodes that have the same classes.
	Role string
	// File is the node's own, or "".
	File string

	inv  *Inventory
	node func() merged
}

// Probe returns nil if there is no such node.
func (inv *Inventory) Probe(name string, options NodeOptions) *Probe {
	subject, _ := inv.subject(name, options) // resolving the node reports its faults
	if subject == nil {
		return nil
	}
	probe := &Probe{Role: subject.roleKey(), File: subject.file, inv: inv}
	role := inv.roleOf(subject)
	if role.personal {
		probe.Role += name
	}
	probe.node = sync.OnceValue(func() merged {
		var layers []*term
		if role.err == nil {
			layers = []*term{role.mapped.parameters, subject.automatic, role.listed.parameters}
		} else {
			layers = sections(inv.walk(subject, false).visits, parametersOf)
		}
		layers = append(layers, subject.parameters, subject.overrides)
		return merged{subject: subject, role: role, parameters: mergeMappings(present(layers...))}
	})
	return probe
}

// Edges returns the hierarchy of the node's classes, in the order of reading.
func (p *Probe) Edges() []Edge { return p.inv.walk(p.node().subject, true).edges }

// Entry returns a parameter such as "linux:system:name", or all for "", without the members that do not resolve.
// Its Pos is the winning definition. It is zero if there is no such key. The value is shared.
func (p *Probe) Entry(key string) (entry value.Entry) {
	p.find(key, func(r *resolver, target *term) {
		entry = value.Entry{Key: value.Str(key), Value: r.partial(target, 0), Pos: target.pos}
	})
	return entry
}

// Names returns the keys of each definition of a mapping, also of those that a later one spoils.
func (p *Probe) Names(key string) (names []string) {
	p.find(key, func(r *resolver, target *term) {
		for _, layer := range unstack([]*term{target}) {
			if shape := r.shape(layer); shape != nil && shape.kind == mappingTerm {
				for _, item := range shape.items {
					names = append(names, item.name())
				}
			}
		}
	})
	return names
}

func (p *Probe) find(key string, use func(*resolver, *term)) {
	r, release := p.inv.resolver(p.node(), p.inv.answerer(p.node()))
	defer release()
	var path []string
	if key != "" {
		path = r.settings.Marks.Split(key)
	}
	if target, _ := r.lookup(r.root, nil, path); target != nil {
		use(r, target)
	}
}

// maxPartial ends the search of a mapping that holds itself.
const maxPartial = 12

func (r *resolver) partial(t *term, depth int) value.Value {
	if whole := r.value(t, nil).value; whole != nil || depth == maxPartial || r.stopped {
		return whole
	}
	shape := r.shape(t)
	if shape == nil || shape.kind != mappingTerm {
		return nil
	}
	members := value.NewDict()
	for _, item := range shape.items {
		if member := r.partial(item, depth+1); member != nil {
			members.Put(value.Entry{Key: item.key, Value: member, Pos: item.pos})
		}
	}
	return members
}

// Classes yields the name and the path of each class.
func (inv *Inventory) Classes() iter.Seq2[string, string] {
	return func(yield func(name, path string) bool) {
		for name, file := range inv.classes {
			if !yield(name, file.path) {
				return
			}
		}
	}
}

// ClassPath returns the file that a name stands for in the list of the class from, or "".
func (inv *Inventory) ClassPath(name, from string) string {
	names := []string{absoluteName(from, name), absoluteName(from+".init", name)}
	if at := slices.IndexFunc(names, func(name string) bool { return inv.classes[name] != nil }); at >= 0 {
		return inv.classes[names[at]].path
	}
	return ""
}

// Marks returns how references are written.
func (inv *Inventory) Marks() *syntax.Marks { return &inv.settings.Marks }

// Bare returns a key without the prefixes that make it replace others, or constant.
func (inv *Inventory) Bare(key string) string {
	name, _, _ := inv.settings.cutPrefixes(key)
	return name
}
