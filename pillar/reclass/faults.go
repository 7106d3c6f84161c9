package reclass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
)

const (
	// maxSuggestions keeps a node with thousands of faults from searching its keys for each.
	maxSuggestions = 50
	// maxListed is how many links of a cycle, and maxNamed how many affected nodes, a message names.
	maxListed = 20
	maxNamed  = 3
)

// miss is a reference to a key that does not exist.
type miss struct {
	from *term
	key  []string
	// holder is the value that lacks key[step].
	step   int
	holder *term
	// nested marks a reference inside the name of another, which reclass never forgives.
	nested bool
	// earlier is another miss in the same string.
	earlier *miss
}

// overwritten is a missing reference that a later definition made harmless.
type overwritten struct {
	layer *term
	key   []string
}

func (s *Settings) spell(key []string) string {
	return s.Marks.Open + strings.Join(key, s.Marks.Delimiter) + s.Marks.Close
}

func (r *resolver) pathOf(t *term) string {
	return cmp.Or(t.path(r.settings.Marks.Delimiter), "the parameters")
}

// fail records a fault, and returns the shape of what failed.
func (r *resolver) fail(fault *diag.Error) *term {
	if len(r.faults) == MaxFaults {
		r.stop(diag.Errorf(diag.Pos{}, "stopped at the limit of %d faults", MaxFaults))
	}
	if !r.stopped {
		r.faults = append(r.faults, fault)
	}
	return nil
}

func (r *resolver) report(missing *miss) *term {
	first := len(r.faults)
	for ; missing != nil && !r.stopped; missing = missing.earlier {
		fault := diag.Errorf(missing.from.pos, "cannot resolve %s in %s", r.settings.spell(missing.key), r.pathOf(missing.from))
		fault.Subject = missing.key[missing.step]
		if len(r.faults) < maxSuggestions {
			fault = fault.Note(missing.advice(r.settings.Marks.Delimiter))
		}
		r.fail(fault)
	}
	slices.Reverse(r.faults[first:])
	return nil
}

func (m *miss) advice(delimiter string) string {
	holder := strings.Join(m.key[:m.step], delimiter)
	switch m.holder.kind {
	case mappingTerm:
		nearest := diag.Nearest(m.key[m.step], func(yield func(string) bool) {
			_ = slices.ContainsFunc(m.holder.items, func(item *term) bool { return !yield(item.name()) })
		})
		if item := m.holder.child(nearest); item != nil && nearest != "" {
			return "did you mean " + withPlace(nearest, item.pos) + "?"
		}
		return ""
	case listTerm:
		if m.step == len(m.key)-1 {
			return withPlace(holder, m.holder.pos) + " is a list, and a reference cannot end with an index"
		}
		return fmt.Sprintf("%s is a list of %d", withPlace(holder, m.holder.pos), len(m.holder.items))
	}
	return withPlace(holder, m.holder.pos) + " is " + describe(m.holder) + ", which has no keys"
}

func withPlace(name string, pos diag.Pos) string {
	if !pos.Known() {
		return name
	}
	return name + " (" + pos.String() + ")"
}

// cycle describes the references that lead from t back to t. It starts at the same member wherever
// the cycle was entered, so that it is reported once.
func (r *resolver) cycle(t *term) *diag.Error {
	start := len(r.active) - 1
	for start > 0 && r.active[start] != t {
		start--
	}
	members := slices.DeleteFunc(slices.Clone(r.active[start:]), func(t *term) bool { return t.expression == nil })
	if len(members) == 0 {
		members = []*term{t}
	}
	names := make([]string, len(members))
	for i, member := range members {
		names[i] = r.pathOf(member)
	}
	first := slices.Index(names, slices.Min(names))
	fault := diag.Errorf(members[first].pos, "%s refers to itself", names[first])
	for i := range min(len(members), maxListed) {
		i = (first + i) % len(members)
		if len(members) > 1 {
			fault = fault.Note(withPlace(names[i], members[i].pos) + " needs " + members[i].expression.source)
		}
	}
	return fault
}

// FaultSet collects the faults of many nodes, each fault once. The zero FaultSet is empty.
type FaultSet struct {
	faults []*diag.Error
	// nodes holds the names of the nodes that each fault affects, by its summary.
	nodes map[string][]string
}

// Add records the faults in err. Those of one node must be added before the next node's.
func (s *FaultSet) Add(node string, err error) {
	for _, fault := range diag.Split(err) {
		if s.nodes == nil {
			s.nodes = map[string][]string{}
		}
		summary := fault.Summary()
		nodes := s.nodes[summary]
		if len(nodes) == 0 {
			s.faults = append(s.faults, fault)
		}
		if len(nodes) == 0 || nodes[len(nodes)-1] != node {
			s.nodes[summary] = append(nodes, node)
		}
	}
}

// Err returns the faults, each with a note on the nodes that it affects, or nil.
func (s *FaultSet) Err() error {
	var all diag.List
	for _, fault := range s.faults {
		all.Add(fault.Note(affects(s.nodes[fault.Summary()])))
	}
	return all.Err()
}

func affects(nodes []string) string {
	return "affects " + phrase.Count(len(nodes), "node") + ": " + phrase.Some(nodes, maxNamed)
}

// distinct returns faults as one error, without repeats.
func distinct(faults []*diag.Error) error {
	var all diag.List
	seen := map[string]bool{}
	for _, fault := range faults {
		if summary := fault.Summary(); !seen[summary] {
			seen[summary] = true
			all.Add(fault)
		}
	}
	return all.Err()
}

// grouped returns err, cut down to its first fault unless group_errors is set.
func (s *Settings) grouped(err error) error {
	if err == nil || s.GroupErrors {
		return err
	}
	return diag.Split(err)[0]
}
