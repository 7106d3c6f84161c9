package reclass

import (
	"maps"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/source/sops"
)

// role is the merged classes of every node that lists the same ones.
type role struct {
	// mapped and listed are the classes from class mappings and from the node's own list. A
	// node's automatic parameters go between them.
	mapped, listed *prefix
	classes        []string
	applications   []string
	listings       []include
	encrypted      []*sops.File
	// overruled are the removals of applications that no later class has added again. reclass lets one stay
	// that a class outside the remover's own had added.
	overruled []include
	warnings  []*diag.Error
	err       error
	// personal marks a role that read one node's own parameters for a class name, and so fits no other.
	personal bool
}

// visit is a class in the order of merging.
type visit struct {
	*entity
	// via holds the includes that led here, innermost last. Only a trace records it.
	via []include
}

// walker finds the classes of one node, depth first.
type walker struct {
	*model
	node   *subject
	role   *role
	traced bool
	visits []visit
	// done tells merged classes from those that are still being walked.
	done   map[string]bool
	listed map[string]bool
	open   []include
	// context counts the visits that a class name may refer to wherever it stands.
	context int
	// steps holds the visits that each item of the node's list brought.
	steps  [][]visit
	faults []*diag.Error
	// edges, and the references of class names, are recorded only for a trace.
	edges []Edge
	named []Reference
}

// roleKey is the same for nodes that list the same classes.
func (s *subject) roleKey() string {
	var key strings.Builder
	for _, includes := range [][]include{s.mapped, s.includes} {
		for _, include := range includes {
			key.WriteString(include.name + "\xff" + include.fallback + "\xff")
		}
		key.WriteByte(0xfe)
	}
	return key.String()
}

// roleOf returns the merged classes of a node.
func (m *model) roleOf(node *subject) *role {
	var own *role
	shared := m.roles.get(node.roleKey(), func() *role {
		own = m.walk(node, false).role
		return own
	})
	// Faults and warnings may name a line of the node that was walked.
	if own == nil && (shared.personal || shared.err != nil || node.hasInput) {
		return m.walk(node, false).role
	}
	return shared
}

func (m *model) walk(node *subject, traced bool) *walker {
	w := &walker{
		model: m, node: node, role: &role{personal: node.hasInput}, traced: traced,
		done: map[string]bool{}, listed: map[string]bool{},
	}
	m.prefetch(slices.Concat(node.mapped, node.includes))
	applications := w.descend(node.mapped, nil, 0, false)
	mapped := len(w.visits)
	w.visits = append(w.visits, visit{entity: &entity{parameters: node.automatic}})
	w.context = len(w.visits)
	w.role.applications = w.descend(node.includes, applications, 0, true)
	w.role.err = distinct(w.faults)
	if w.role.err == nil {
		w.role.mapped, w.role.listed = m.prefixes.extend(w.visits[:mapped]), &m.prefixes
		for i, step := range w.steps {
			// Each prefix copies what it changes, so the rest of a very long list is one step.
			if i == maxPrefixSteps {
				w.role.listed = w.role.listed.extend(slices.Concat(w.steps[i:]...))
				break
			}
			w.role.listed = w.role.listed.extend(step)
		}
	}
	return w
}

func parametersOf(e *entity) *term { return e.parameters }

func exportsOf(e *entity) *term { return e.exports }

func sections(visits []visit, section func(*entity) *term) []*term {
	var found []*term
	for _, visit := range visits {
		if mapping := section(visit.entity); mapping != nil {
			found = append(found, mapping)
		}
	}
	return found
}

// prefetch reads the classes below includes on all cores, as the walk itself can use only one.
func (m *model) prefetch(includes []include) {
	unread := func(includes []include) (files []*file) {
		for _, include := range includes {
			if file := m.classes[include.name]; file != nil && !file.claimed.Swap(true) {
				files = append(files, file)
			}
		}
		return files
	}
	if files := unread(includes); len(files) > 0 {
		spread(files, func(class *file) []*file { return unread(m.load(class).includes) })
	}
}

// descend visits includes and adds their applications to the given ones. Class names refer to the
// visits from scope on. With ofNode, the includes are the node's own.
func (w *walker) descend(includes []include, applications []string, scope int, ofNode bool) []string {
	expanded := make([]include, 0, len(includes))
	for _, listed := range includes {
		for _, include := range w.expand(listed, scope) {
			expanded = append(expanded, include)
			if class := w.class(include, scope); class != nil {
				applications = union(applications, w.enter(class, include))
			}
			if ofNode {
				w.steps = append(w.steps, w.visits[w.context:])
				w.context = len(w.visits)
			}
		}
	}
	for _, include := range expanded {
		if !w.listed[include.name] {
			w.listed[include.name], w.role.classes = true, append(w.role.classes, include.name)
		}
	}
	return applications
}

func (w *walker) enter(class *entity, by include) []string {
	w.faults = append(w.faults, diag.Split(class.err)...)
	by.name = class.name
	w.done[class.name], w.open = false, append(w.open, by)
	applications := w.descend(class.includes, nil, len(w.visits), false)
	visit := visit{entity: class}
	if w.traced {
		visit.via = slices.Clone(w.open)
	}
	w.done[class.name], w.open, w.visits = true, w.open[:len(w.open)-1], append(w.visits, visit)
	w.role.listings = append(w.role.listings, class.listings...)
	w.role.encrypted = append(w.role.encrypted, class.encrypted...)
	w.role.noteRemovals(class)
	return class.applyTo(applications)
}

// applyTo changes the applications that the entity's classes gave.
func (e *entity) applyTo(applications []string) []string {
	return union(without(applications, e.removals), e.applications)
}

func union(names, more []string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// class returns the entity that an include brings in, or nil if there is nothing to walk.
func (w *walker) class(include include, scope int) *entity {
	name, ok := w.spell(include.name, include.pos, scope)
	if ok && include.fallback != "" && w.lacks(name) {
		if inside, _ := w.spell(include.fallback, include.pos, scope); w.classes[inside] != nil {
			name = inside
		}
	}
	if w.traced && w.classes[name] != nil {
		edge := Edge{Inclusion: Inclusion{Class: name, Pos: include.pos}}
		if len(w.open) > 0 {
			edge.From = w.open[len(w.open)-1].name
		}
		w.edges = append(w.edges, edge)
	}
	done, met := w.done[name]
	switch {
	case !ok || done:
	case met:
		w.faults = append(w.faults, w.cycle(name, include.pos))
	case w.classes[name] == nil:
		w.notFound(name, include.pos)
	case len(w.open) >= MaxIncludeDepth:
		w.faults = append(w.faults, diag.Errorf(include.pos, "classes include each other deeper than the limit of %d levels", MaxIncludeDepth))
	default:
		return w.load(w.classes[name])
	}
	return nil
}

func (w *walker) cycle(name string, pos diag.Pos) *diag.Error {
	fault := diag.Errorf(pos, "the class %s includes itself", name)
	members := w.open[slices.IndexFunc(w.open, func(open include) bool { return open.name == name }):]
	for i := 1; i < min(len(members), maxListed); i++ {
		fault = fault.Note(members[i-1].name + " includes " + withPlace(members[i].name, members[i].pos))
	}
	return fault
}

func (w *walker) notFound(name string, pos diag.Pos) {
	ignored, err := w.rules.ignores(name)
	switch {
	case err != nil:
		w.faults = append(w.faults, diag.Split(diag.At(pos, err))...)
	case !ignored:
		fault := diag.Errorf(pos, "cannot find the class %s", name).About(name)
		if len(w.faults) < maxSuggestions {
			fault = fault.Note(w.classAdvice.get(name, func() string { return w.classes.advice(name) }))
		}
		w.faults = append(w.faults, fault)
	case w.settings.IgnoreClassNotFoundWarning:
		// Without a place, as the role serves other nodes too.
		w.role.warnings = append(w.role.warnings, diag.Errorf(diag.Pos{}, "the class %s is not found, and is skipped", name))
	}
}

func (c catalog) advice(name string) string {
	if nearest := c[diag.Nearest(name, maps.Keys(c))]; nearest != nil {
		return "did you mean " + nearest.name + " (" + nearest.path + ")?"
	}
	if strings.HasPrefix(name, "service.") {
		return "a service class comes with its formula, in the directory metadata/service"
	}
	return ""
}

// peek returns the winning definition of a key, without following references.
func peek(holders []*term, path []string) *term {
	var found *term
	for _, step := range path {
		var definitions []*term
		for _, holder := range holders {
			member := holder.child(step)
			if holder.kind == listTerm {
				member = itemAt(holder, step)
			}
			if member != nil && member.override {
				definitions = nil
			}
			if member != nil {
				definitions = append(definitions, member)
			}
		}
		if definitions == nil {
			return nil
		}
		holders = unstack(definitions)
		found = winner(holders)
	}
	return found
}
