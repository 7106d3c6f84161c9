package reclass

import (
	"maps"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar/reclass/syntax"
)

type termKind uint8

const (
	scalarTerm termKind = iota
	listTerm
	mappingTerm
	// textTerm is a string with references.
	textTerm
	queryTerm
	// stackTerm holds definitions of one key that only resolving can merge.
	stackTerm
	// aliasTerm stands for its one item, a member of a referenced mapping, without that item's prefixes.
	aliasTerm
)

// scanLimit is the number of keys up to which scanning beats hashing.
const scanLimit = 16

// term is a parameter whose references are not resolved yet. It never changes once it is built, so
// classes, and the merged trees of any number of nodes, share it.
type term struct {
	kind termKind
	// override and constant are the key's prefixes, ~ and =.
	override, constant bool
	// raw marks a mapping in which some key's prefixes have not been read: see (*Settings).cook.
	raw bool
	// key is the key or list index under which parent holds the term.
	key    value.Value
	parent *term
	pos    diag.Pos
	// resolved is the result if it is the same for every node; otherwise its value is nil.
	resolved
	items []*term
	// index finds the first len(index) items of a mapping. Merged mappings share it with their base.
	index      map[string]int
	expression *expression
}

// expression is the string of a text or query term.
type expression struct {
	source string
	text   syntax.Text
	query  *syntax.Query
}

// resolved is a final value with its measures, which tell what printing it would cost although
// its parts are shared.
type resolved struct {
	value        value.Value
	size, height int32
}

// itemSize is what a value counts towards MaxNodeSize, besides its text.
const itemSize = 16

func resolvedScalar(v value.Value) resolved {
	return resolved{value: v, size: itemSize + textSize(v)}
}

func textSize(v value.Value) int32 {
	switch v := v.(type) {
	case value.Str:
		return int32(min(len(v), MaxNodeSize)) //nolint:gosec // the limit fits
	case value.Bytes:
		return textSize(value.Str(v))
	}
	return 0
}

// include counts a member. The size stops just past the limit, so that it cannot overflow.
func (r *resolved) include(key value.Value, member resolved) {
	r.size = min(r.size+member.size+textSize(key)+itemSize, MaxNodeSize+1)
	r.height = max(r.height, member.height+1)
}

func (t *term) isContainer() bool { return t.kind == listTerm || t.kind == mappingTerm }

func (t *term) isNone() bool { return t.kind == scalarTerm && value.IsNone(t.value) }

func (t *term) prefixed() bool { return t.override || t.constant }

func (t *term) name() string { return value.Text(t.key) }

// derive returns a new term in the place of t.
func (t *term) derive(kind termKind, items []*term) *term {
	return &term{kind: kind, key: t.key, parent: t.parent, pos: t.pos, items: items}
}

// path returns the keys that lead to t, for messages.
func (t *term) path(delimiter string) string {
	var steps []string
	for ; t != nil && t.key != nil; t = t.parent {
		steps = append(steps, t.name())
	}
	slices.Reverse(steps)
	return strings.Join(steps, delimiter)
}

// find returns the place of a mapping's string key, or -1.
func (t *term) find(name string) int {
	if i, ok := t.index[name]; ok {
		return i
	}
	for i := len(t.index); i < len(t.items); i++ {
		if key, ok := t.items[i].key.(value.Str); ok && string(key) == name {
			return i
		}
	}
	return -1
}

// child returns the member of a mapping, or nil.
func (t *term) child(name string) *term {
	if t.kind == mappingTerm {
		if i := t.find(name); i >= 0 {
			return t.items[i]
		}
	}
	return nil
}

// reindex extends the index of a mapping being built, once too many keys would need scanning.
// It reports whether the index is now the term's own.
func (t *term) reindex(owned bool) bool {
	if len(t.items)-len(t.index) <= scanLimit {
		return owned
	}
	if !owned {
		shared := t.index
		t.index = make(map[string]int, len(t.items))
		maps.Copy(t.index, shared)
	}
	for i := len(t.index); i < len(t.items); i++ {
		if key, ok := t.items[i].key.(value.Str); ok {
			t.index[string(key)] = i
		} else {
			t.index["\xff"+value.Repr(t.items[i].key)] = i
		}
	}
	return true
}

// settle gives a container without references its final value, which is original if that is not nil.
func (t *term) settle(original value.Value) *term {
	var measures resolved
	for _, item := range t.items {
		if item.value == nil {
			return t
		}
		measures.include(item.key, item.resolved)
	}
	t.resolved = measures
	t.value = original
	if original == nil {
		t.value = t.assemble(func(i int) value.Value { return t.items[i].value })
	}
	return t
}

// assemble returns the list or dict that has the term's keys and positions, and the given members.
func (t *term) assemble(member func(int) value.Value) value.Value {
	if t.kind == listTerm {
		list := &value.List{Items: make([]value.Value, len(t.items)), Places: make([]diag.Pos, len(t.items))}
		for i, item := range t.items {
			list.Items[i], list.Places[i] = member(i), item.pos
		}
		return list
	}
	entries := make([]value.Entry, len(t.items))
	for i, item := range t.items {
		entries[i] = value.Entry{Key: item.key, Value: member(i), Pos: item.pos}
	}
	return value.DictOf(entries)
}
