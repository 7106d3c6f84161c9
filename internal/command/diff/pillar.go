package diff

import (
	"slices"
	"strings"

	"gosalt/engine/sim"
	"gosalt/internal/value"
)

// Pillars returns the keys whose values differ between two renderings of a node that have not compiled yet.
func Pillars(old, updated *sim.Rendering) []Change {
	walk := pillarWalk{masks: masks{old.Secrets, updated.Secrets}}
	walk.mappings(old.Pillar, updated.Pillar)
	return walk.changes
}

type pillarWalk struct {
	masks
	path    []value.Value
	changes []Change
}

func (w *pillarWalk) mappings(old, updated *value.Dict) {
	before := old.Entries()
	kept := 0
	for i, entry := range updated.Entries() {
		// Keys mostly stand in the same order, which spares building an index.
		var earlier value.Entry
		if i < len(before) && value.Equal(before[i].Key, entry.Key) {
			earlier = before[i]
		} else {
			earlier = old.Entry(entry.Key)
		}
		if earlier.Key != nil {
			kept++
		}
		w.entries(entry.Key, earlier, entry)
	}
	for i := 0; kept < len(before) && i < len(before); i++ {
		if updated.Get(before[i].Key) == nil {
			w.entries(before[i].Key, before[i], value.Entry{})
		}
	}
}

func (w *pillarWalk) entries(key value.Value, old, updated value.Entry) {
	if len(w.path) == 0 && key == value.Str("__reclass__") {
		return
	}
	w.path = append(w.path, key)
	before, wasMapping := old.Value.(*value.Dict)
	after, isMapping := updated.Value.(*value.Dict)
	if wasMapping && isMapping {
		w.mappings(before, after)
	} else if !Same(old.Value, updated.Value) {
		name := value.Text(key)
		change := Change{
			Heading: Heading{Pillar, actionOf(old.Key != nil, updated.Key != nil), strings.Join(value.Texts(w.path), ":")},
			Source:  updated.Pos.Or(old.Pos), Old: w.value(name, old.Value), New: w.value(name, updated.Value),
		}
		change.Detail = valueDiff(change.Old, change.New)
		w.changes = append(w.changes, change)
	}
	w.path = w.path[:len(w.path)-1]
}

func actionOf(before, after bool) Action {
	switch {
	case !before:
		return Added
	case !after:
		return Removed
	}
	return Changed
}

// Same is equality that tells 1 from 1.0 and from true, as a template does when it prints them.
func Same(a, b value.Value) bool {
	if a == nil || b == nil || a.Type() != b.Type() {
		return a == b
	}
	switch a := a.(type) {
	case *value.Dict:
		other, ok := b.(*value.Dict)
		return ok && a.Len() == other.Len() &&
			!slices.ContainsFunc(a.Entries(), func(entry value.Entry) bool { return !Same(entry.Value, other.Get(entry.Key)) })
	case *value.List:
		other, ok := b.(*value.List)
		return ok && slices.EqualFunc(a.Items, other.Items, Same)
	case value.Float:
		return value.Repr(a) == value.Repr(b)
	}
	return value.Equal(a, b)
}
