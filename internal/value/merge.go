package value

import (
	"fmt"
	"slices"
)

// DeepCopy returns a copy that shares no list, dict or set with v. What lies deeper than MaxDepth
// stays shared, and a container inside itself is copied once.
func DeepCopy[V Value](v V) V {
	var copier copier
	clone, _ := copier.copy(v).(V)
	return clone
}

// copier pairs each container being copied with its copy.
type copier struct {
	open, copies []Value
	memo[Value, Value]
}

func (c *copier) copy(v Value) Value {
	switch container := v.(type) {
	case *List, *Tuple, *Set, *Dict:
		if i := slices.Index(c.open, v); i >= 0 {
			return c.copies[i]
		}
		clone, known := c.visit(v, container.(Sized).Len())
		if !known {
			clone = c.copyContainer(v)
			c.remember(v, clone)
		}
		return clone
	}
	return v
}

func (c *copier) copyContainer(v Value) Value {
	switch v := v.(type) {
	case *List:
		clone := &List{Items: slices.Clone(v.Items), Places: v.Places}
		return c.descend(v, clone, func() { c.copyItems(clone.Items) })
	case *Tuple:
		clone := &Tuple{Items: slices.Clone(v.Items), Fields: v.Fields}
		return c.descend(v, clone, func() { c.copyItems(clone.Items) })
	case *Set:
		return NewSet(slices.Collect(v.Values())...)
	case *Dict:
		clone := v.Copy()
		return c.descend(v, clone, func() {
			for i := range clone.entries {
				clone.entries[i].Value = c.copy(clone.entries[i].Value)
			}
		})
	}
	return v
}

func (c *copier) descend(original, clone Value, copyMembers func()) Value {
	if depth := len(c.open); depth < MaxDepth {
		c.open, c.copies = append(c.open, original), append(c.copies, clone)
		copyMembers()
		c.open, c.copies = c.open[:depth], c.copies[:depth]
	}
	return clone
}

func (c *copier) copyItems(items []Value) {
	for i, item := range items {
		items[i] = c.copy(item)
	}
}

// Update merges update into dest in place, as Salt's dictupdate does: mappings merge key by key, and
// anything else replaces, apart from lists under mergeLists. dest then shares values with update.
func Update(dest, update *Dict, mergeLists bool) {
	u := updater{mergeLists: mergeLists}
	u.update(dest, update, 0)
}

// updater remembers the pairs of dicts that it has begun to merge.
type updater struct {
	mergeLists bool
	memo[[2]*Dict, bool]
}

func (u *updater) update(dest, update *Dict, depth int) {
	pair := [2]*Dict{dest, update}
	if _, known := u.visit(pair, update.Len()); known || dest == update {
		return
	}
	u.remember(pair, true)
	for _, entry := range update.Entries() {
		switch old := dest.Get(entry.Key).(type) {
		case *Dict:
			if inner, ok := entry.Value.(*Dict); ok && depth < MaxDepth {
				u.update(old, inner, depth+1)
				continue
			}
		case *List:
			if inner, ok := entry.Value.(*List); ok && u.mergeLists {
				merged := DeepCopy(old)
				for _, item := range inner.Items {
					if !Contains(old.Items, item) {
						merged.Append(item)
					}
				}
				entry.Value = merged
			}
		}
		dest.Put(entry)
	}
}

// Merge returns update merged over a copy of base, by one of Salt's named strategies.
func Merge(base, update *Dict, strategy string, mergeLists bool) (*Dict, error) {
	merged := DeepCopy(base)
	switch strategy {
	case "smart", "recurse", "none":
		Update(merged, update, mergeLists)
	case "overwrite":
		for _, entry := range update.Entries() {
			merged.Put(entry)
		}
	case "list":
		for i, entry := range merged.entries {
			if other := update.Get(entry.Key); other != nil {
				merged.entries[i].Value = NewList(entry.Value, other)
			}
		}
	default:
		return nil, fmt.Errorf("the merge strategy %q is not supported; use smart, recurse, overwrite, list or none", strategy)
	}
	return merged, nil
}

// MarkOrdered makes `|yaml` keep the order of these mappings, as it does for what Salt has read from an SLS file.
func MarkOrdered(data Value) {
	switch data := data.(type) {
	case *Dict:
		if data == nil || data.Ordered {
			return
		}
		data.Ordered = true
		for _, item := range data.All() {
			MarkOrdered(item)
		}
	case *List:
		for _, item := range data.Items {
			MarkOrdered(item)
		}
	}
}
