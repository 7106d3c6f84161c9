package reclass

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Trace tells where the values of one node came from. Runs that make none pay nothing for it.
// It is not safe for concurrent use.
type Trace struct {
	inv    *Inventory
	node   merged
	visits []visit
	edges  []Edge
	named  []Reference
}

// Inclusion is one step of the way by which a class came into a node.
type Inclusion struct {
	Class string
	// Pos is the line that lists the class. It is unknown for a class mapping.
	Pos diag.Pos
}

// Edge is one item of a list of classes. From is "" for the node's own list.
type Edge struct {
	From string
	Inclusion
}

// Definition is one place that sets a key.
type Definition struct {
	// Class is "" for the node's own file, its automatic parameters and overrides.
	Class string
	Pos   diag.Pos
	// Key is the key asked for, one above it that holds a reference or replaces all below it, or
	// the one that such a reference leads to.
	Key string
	// Value is as written, with references unresolved.
	Value              value.Value
	Override, Constant bool
}

// Reference is one reference that was followed.
type Reference struct {
	// Pos is where it is written. Key is its target, with nested references filled in.
	Pos diag.Pos
	Key string
}

// Explanation is the history of one key.
type Explanation struct {
	Value value.Value
	// Pos is the winning definition.
	Pos diag.Pos
	// Definitions are in the order of merging.
	Definitions []Definition
	// References are those that the value is made of. Explain each to follow the chain down to literals.
	References []Reference
}

// Trace merges a node and keeps the way to each class.
func (inv *Inventory) Trace(name string, options NodeOptions) (*Trace, error) {
	node, err := inv.merge(name, options)
	if err != nil {
		return nil, err
	}
	walked := inv.walk(node.subject, true)
	visits := append(slices.Clip(walked.visits), visit{entity: &entity{parameters: node.subject.parameters}}, visit{entity: &entity{parameters: node.overrides}})
	return &Trace{inv: inv, node: node, visits: visits, edges: walked.edges, named: walked.named}, nil
}

// Edges returns the hierarchy of the node's classes, in the order of reading.
func (t *Trace) Edges() []Edge { return t.edges }

// IncludePath returns the classes that led from the node to class, ending with it, or nil.
func (t *Trace) IncludePath(class string) []Inclusion {
	var path []Inclusion
	if i := slices.IndexFunc(t.visits, func(v visit) bool { return v.name == class }); i >= 0 {
		for _, include := range t.visits[i].via {
			path = append(path, Inclusion{Class: include.name, Pos: include.pos})
		}
	}
	return path
}

// Explain returns the history of a parameter, such as "linux:system:name".
func (t *Trace) Explain(key string) (*Explanation, error) {
	r, release := t.inv.resolver(t.node, t.inv.answerer(t.node))
	defer release()
	followed := map[*term][]Reference{}
	r.observe = func(from *term, path []string) {
		if reference := t.reference(from, path); !slices.Contains(followed[from], reference) {
			followed[from] = append(followed[from], reference)
		}
	}
	path := r.settings.Marks.Split(key)
	target, missing := r.lookup(r.root, nil, path)
	if missing != nil {
		return nil, diag.Errorf(diag.Pos{}, "the node %s has no parameter %s", t.node.name, key).Note(missing.advice(r.settings.Marks.Delimiter))
	}
	var result resolved
	if target != nil {
		result = r.value(target, nil)
	}
	if len(r.faults) > 0 {
		return nil, distinct(r.faults)
	}
	definitions := t.definitions(path)
	// A key below a reference to a mapping is written elsewhere, under that mapping's name.
	if !slices.ContainsFunc(definitions, func(d Definition) bool { return d.Pos == target.pos }) {
		origin := r.settings.Marks.Split(target.path(r.settings.Marks.Delimiter))
		for i, step := range origin {
			origin[i], _, _ = r.settings.cutPrefixes(step)
		}
		if !slices.Equal(origin, path) {
			definitions = append(definitions, t.definitions(origin)...)
		}
	}
	return &Explanation{Value: result.value, Pos: target.pos, Definitions: definitions, References: r.contributing(target, followed)}, nil
}

// References returns every reference that resolving the node follows, in its class names, parameters and exports.
func (t *Trace) References() ([]Reference, error) {
	r, release := t.inv.resolver(t.node, t.inv.answerer(t.node))
	defer release()
	references := slices.Clone(t.named)
	seen := map[Reference]bool{}
	r.observe = func(from *term, path []string) {
		if reference := t.reference(from, path); !seen[reference] {
			seen[reference], references = true, append(references, reference)
		}
	}
	r.value(t.node.parameters, nil)
	r.value(t.node.exports, nil)
	return references, distinct(r.faults)
}

func (t *Trace) reference(from *term, path []string) Reference {
	return Reference{Pos: from.pos, Key: strings.Join(path, t.inv.settings.Marks.Delimiter)}
}

// contributing returns the references in t, leaving out those of layers that were replaced.
func (r *resolver) contributing(t *term, followed map[*term][]Reference) []Reference {
	references, members := slices.Clone(followed[t]), t.items
	if t.kind == stackTerm {
		last := slices.Index(members, winner(members))
		first := last
		for first > 0 && !members[first].override && r.shape(t).isContainer() {
			first--
		}
		members = members[first : last+1]
	}
	for _, member := range members {
		if member.value == nil {
			references = append(references, r.contributing(member, followed)...)
		}
	}
	return references
}

func (t *Trace) definitions(path []string) []Definition {
	var definitions []Definition
	var search func(class string, holder *term, depth int)
	search = func(class string, holder *term, depth int) {
		member := holder.child(path[depth])
		if member == nil {
			return
		}
		for _, layer := range unstack([]*term{member}) {
			if depth == len(path)-1 || layer.kind != mappingTerm || layer.prefixed() {
				definitions = append(definitions, Definition{
					Class: class, Pos: layer.pos, Key: strings.Join(path[:depth+1], t.inv.settings.Marks.Delimiter),
					Value: layer.written(), Override: layer.override, Constant: layer.constant,
				})
			}
			if depth < len(path)-1 {
				search(class, layer, depth+1)
			}
		}
	}
	for _, visit := range t.visits {
		if visit.parameters != nil {
			search(visit.name, visit.parameters, 0)
		}
	}
	return definitions
}

// written returns a term of one file as data, with its references as text.
func (t *term) written() value.Value {
	switch {
	case t.value != nil:
		return t.value
	case t.expression != nil:
		return value.Str(t.expression.source)
	case t.isContainer():
		return t.assemble(func(i int) value.Value { return t.items[i].written() })
	}
	return winner(t.items).written()
}
