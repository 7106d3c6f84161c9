package value

import "slices"

// Snapshot remembers what some containers hold, to tell later whether anything has changed them. Neither taking
// nor checking it counts as a read of a dict that is lazy or watched. The zero Snapshot is empty.
type Snapshot struct {
	dicts []dictState
	lists []listState
	has   map[Value]bool
	// isPartial is set by a member that is no plain data, and so may change unseen.
	isPartial bool
}

type dictState struct {
	dict    *Dict
	entries []Entry
	ordered bool
}

type listState struct {
	list  *List
	items []Value
}

// AddKeys takes in a dict without its members.
func (s *Snapshot) AddKeys(d *Dict) {
	if d == nil || s.has[d] {
		return
	}
	s.mark(d)
	s.dicts = append(s.dicts, dictState{d, slices.Clone(d.entries), d.Ordered})
}

// AddMember takes in all that lies below a key of d, or below every key if that is nil.
func (s *Snapshot) AddMember(d *Dict, key Value) {
	if key == nil {
		s.addEntries(d, 0)
	} else if i := d.find(key); i >= 0 {
		s.add(d.entries[i].Value, 0)
	}
}

func (s *Snapshot) mark(container Value) {
	if s.has == nil {
		s.has = map[Value]bool{}
	}
	s.has[container] = true
}

func (s *Snapshot) addEntries(d *Dict, depth int) {
	for _, entry := range d.entries {
		s.add(entry.Value, depth+1)
	}
}

func (s *Snapshot) add(v Value, depth int) {
	if depth > MaxDepth {
		s.isPartial = true
		return
	}
	switch v := v.(type) {
	case *Dict:
		if v != nil && !s.has[v] {
			s.isPartial = s.isPartial || v.IsLazy()
			s.AddKeys(v)
			s.addEntries(v, depth)
		}
	case *List:
		if !s.has[v] {
			s.mark(v)
			s.lists = append(s.lists, listState{v, slices.Clone(v.Items)})
			for _, item := range v.Items {
				s.add(item, depth+1)
			}
		}
	default:
		s.isPartial = s.isPartial || !IsScalar(v)
	}
}

// Holds reports whether each container still has the very members that it had.
func (s *Snapshot) Holds() bool {
	for _, state := range s.dicts {
		if state.dict.Ordered != state.ordered || !slices.Equal(state.dict.entries, state.entries) {
			return false
		}
	}
	for _, state := range s.lists {
		if !slices.Equal(state.list.Items, state.items) {
			return false
		}
	}
	return !s.isPartial
}

// IsScalar reports whether v is data that holds no other, and cannot change.
func IsScalar(v Value) bool {
	switch v.(type) {
	case Str, Int, Bool, NoneType, Float, BigInt, Bytes, Time:
		return true
	}
	return false
}
