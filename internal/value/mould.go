package value

import "slices"

// maxMoulded bounds the values of a Mould.
const maxMoulded = 100_000

// Mould makes dicts that templates cannot tell from the one that it was taken of. Unlike in a DeepCopy, a
// container that is reached in two ways stays one, and those of a Snapshot stay the originals.
type Mould struct {
	pattern *Dict
	// outside is true for the Snapshot's containers, and false for the pattern's that are reached more than once.
	outside map[Value]bool
	size    int
}

// NewMould returns nil for a dict that is very large, or holds anything but plain data.
func NewMould(d *Dict, outside *Snapshot) *Mould {
	m := &Mould{outside: map[Value]bool{}}
	copies := map[Value]Value{}
	isPlain := true
	var take func(v Value, depth int) Value
	take = func(v Value, depth int) Value {
		m.size++
		if IsScalar(v) {
			return v
		}
		if !isCastable(v) || depth > MaxDepth || m.size > maxMoulded {
			isPlain = false
			return v
		}
		if outside.has[v] {
			m.outside[v] = true
			return v
		}
		if known := copies[v]; known != nil {
			m.outside[known] = false
			return known
		}
		copies[v] = shallowCopy(v)
		replaceMembers(copies[v], func(member Value) Value { return take(member, depth+1) })
		return copies[v]
	}
	m.pattern, _ = take(d.Copy(), 0).(*Dict)
	if !isPlain {
		return nil
	}
	return m
}

// Size is the number of values in the pattern.
func (m *Mould) Size() int { return m.size }

// Cast returns a new dict. Each member is made when it is first asked for.
func (m *Mould) Cast() *Dict { return NewLazyDict(&casting{Mould: m}) }

type casting struct {
	*Mould
	// made maps the containers that are reached more than once to this casting's.
	made map[Value]Value
}

func (c *casting) Fill(key string) []Entry {
	entry := c.pattern.Entry(Str(key))
	if entry.Key == nil {
		return nil
	}
	entry.Value = c.cast(entry.Value)
	return []Entry{entry}
}

func (c *casting) FillAll() []Entry {
	all := c.pattern.Copy()
	replaceMembers(all, c.cast)
	return all.entries
}

func (c *casting) cast(v Value) Value {
	if IsScalar(v) {
		return v
	}
	isOutside, isShared := c.outside[v]
	if isOutside {
		return v
	}
	if isShared && c.made[v] != nil {
		return c.made[v]
	}
	clone := shallowCopy(v)
	if isShared {
		if c.made == nil {
			c.made = map[Value]Value{}
		}
		c.made[v] = clone
	}
	replaceMembers(clone, c.cast)
	return clone
}

func isCastable(v Value) bool {
	switch v := v.(type) {
	case *Dict:
		return v != nil && !v.IsLazy()
	case *List, *Tuple:
		return true
	}
	return false
}

func shallowCopy(container Value) Value {
	switch container := container.(type) {
	case *List:
		return &List{Items: slices.Clone(container.Items), Places: container.Places}
	case *Tuple:
		return &Tuple{Items: slices.Clone(container.Items), Fields: container.Fields}
	}
	return container.(*Dict).Copy()
}

func replaceMembers(container Value, replace func(Value) Value) {
	if d, isDict := container.(*Dict); isDict {
		for i := range d.entries {
			d.entries[i].Value = replace(d.entries[i].Value)
		}
		return
	}
	items, _ := Items(container) // it is a list or a tuple
	for i, item := range items {
		items[i] = replace(item)
	}
}
