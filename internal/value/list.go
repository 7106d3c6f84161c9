package value

import (
	"iter"
	"slices"

	"gosalt/internal/diag"
)

// List is Python's list.
type List struct {
	Items []Value
	// Places says where each item was written. It counts only while it is as long as Items.
	Places []diag.Pos
}

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{Items: items} }

// Strings returns a list of Str.
func Strings[S ~string](texts []S) *List {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = Str(text)
	}
	return &List{Items: items}
}

func (*List) Type() string { return "list" }

func (l *List) Len() int { return len(l.Items) }

// Append adds items at the end.
func (l *List) Append(items ...Value) { l.Items = append(l.Items, items...) }

// Pos returns where item i was written, if that is known.
func (l *List) Pos(i int) diag.Pos {
	if len(l.Places) != len(l.Items) || i >= len(l.Places) {
		return diag.Pos{}
	}
	return l.Places[i]
}

// Tuple is Python's tuple.
type Tuple struct {
	Items []Value
	// Fields, if there are any, name the items, as in a namedtuple.
	Fields []string
}

// NewTuple returns a tuple that owns items.
func NewTuple(items ...Value) *Tuple { return &Tuple{Items: items} }

func (*Tuple) Type() string { return "tuple" }

func (t *Tuple) Len() int { return len(t.Items) }

// Set is Python's set. It keeps the order of insertion, where Python's differs from run to run.
type Set struct {
	members Dict
}

// NewSet returns the set of items, which must be Hashable.
func NewSet(items ...Value) *Set {
	set := &Set{}
	for _, item := range items {
		set.Add(item)
	}
	return set
}

func (*Set) Type() string { return "set" }

func (s *Set) Len() int { return s.members.Len() }

// Add puts item in the set.
func (s *Set) Add(item Value) { s.members.Set(item, None) }

// Has reports whether item is in the set.
func (s *Set) Has(item Value) bool { return s.members.Get(item) != nil }

func (s *Set) within(other *Set) bool {
	return !slices.ContainsFunc(s.members.entries, func(entry Entry) bool { return !other.Has(entry.Key) })
}

// Remove takes item out, and reports whether it was there.
func (s *Set) Remove(item Value) bool { return s.members.Delete(item) != nil }

// Values yields a snapshot, so a loop may change the set.
func (s *Set) Values() iter.Seq[Value] {
	members, _ := Items(&s.members)
	return slices.Values(members)
}
