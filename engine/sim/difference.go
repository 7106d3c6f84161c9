package sim

import (
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// difference is how two versions of some data differ, in all that a template or a finding could tell.
type difference struct {
	// places are the mappings that have other entries, or another order.
	places []place
	// moved holds the new side's files in which an entry has another line, or other text around it.
	moved map[string]bool

	sameName func(old, updated string) bool
	path     []value.Value
	// counterparts maps each source of the new side to the old one that has been found equal to it, or to nil.
	counterparts map[*diag.Source]*diag.Source
}

// place is a mapping by the keys that lead to it, with those of its own that differ.
type place struct{ path, keys []value.Value }

func (c *Change) newDifference() *difference {
	return &difference{sameName: c.sameName, moved: map[string]bool{}, counterparts: map[*diag.Source]*diag.Source{}}
}

func (d *difference) isNone() bool { return len(d.places) == 0 && len(d.moved) == 0 }

func (d *difference) mappings(old, updated *value.Dict) {
	before, after := old.Entries(), updated.Entries()
	reshaped := len(before) != len(after) || old.Ordered != updated.Ordered
	var keys []value.Value
	for i, entry := range after {
		var earlier value.Entry
		if i < len(before) && value.Identical(before[i].Key, entry.Key) {
			earlier = before[i]
		} else {
			earlier = old.Entry(entry.Key)
			reshaped = true
		}
		d.positions(earlier.Pos, entry.Pos)
		if !d.sameMember(entry.Key, earlier.Value, entry.Value) {
			keys = append(keys, entry.Key)
		}
	}
	for i := 0; reshaped && i < len(before); i++ {
		if updated.Get(before[i].Key) == nil {
			keys = append(keys, before[i].Key)
		}
	}
	if reshaped || len(keys) > 0 {
		d.places = append(d.places, place{slices.Clone(d.path), keys})
	}
}

// sameMember holds for any two mappings, whose own differences it notes.
func (d *difference) sameMember(key, old, updated value.Value) bool {
	switch after := updated.(type) {
	case *value.Dict:
		before, isMapping := old.(*value.Dict)
		if isMapping {
			d.path = append(d.path, key)
			d.mappings(before, after)
			d.path = d.path[:len(d.path)-1]
		}
		return isMapping
	case *value.List:
		before, isList := old.(*value.List)
		return isList && d.sameItems(before, after)
	}
	return value.Identical(old, updated)
}

// sameItems takes a list as a whole, since no key leads into it.
func (d *difference) sameItems(old, updated *value.List) bool {
	known := len(d.places)
	same := old.Len() == updated.Len()
	for i := 0; same && i < updated.Len(); i++ {
		d.positions(old.Pos(i), updated.Pos(i))
		same = d.sameMember(nil, old.Items[i], updated.Items[i]) && len(d.places) == known
	}
	d.places = d.places[:known]
	return same
}

// positions reports whether two are the same line of an unedited file.
func (d *difference) positions(old, updated diag.Pos) bool {
	if !old.Known() && !updated.Known() {
		return true
	}
	if !updated.Known() {
		d.moved[""] = true
		return false
	}
	if old.Known() && old.Line == updated.Line && d.counterparts[updated.Source] == old.Source {
		return true
	}
	name := updated.Source.Name
	if !old.Known() || d.moved[name] || old.Line != updated.Line || old.Source.Text != updated.Source.Text || !d.sameName(old.Source.Name, name) {
		d.moved[name] = true
		return false
	}
	d.counterparts[updated.Source] = old.Source
	return true
}
