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
}

func (c *copier) copy(v Value) Value {
	switch v := v.(type) {
	case *List:
		clone := &List{Items: slices.Clone(v.Items), Places: v.Places}
		return c.descend(v, clone, func() { c.copyItems(clone.Items) })
	case *Tuple:
		clone := NewTuple(slices.Clone(v.Items)...)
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
	if i := slices.Index(c.open, original); i >= 0 {
		return c.copies[i]
	}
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
func Update(dest, update *Dict, mergeLists bool) { updateAt(dest, update, mergeLists, 0) }

func updateAt(dest, update *Dict, mergeLists bool, depth int) {
	for _, entry := range update.Entries() {
		switch old := dest.Get(entry.Key).(type) {
		case *Dict:
			if inner, ok := entry.Value.(*Dict); ok && depth < MaxDepth {
				if old != inner {
					updateAt(old, inner, mergeLists, depth+1)
				}
				continue
			}
		case *List:
			if inner, ok := entry.Value.(*List); ok && mergeLists {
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
