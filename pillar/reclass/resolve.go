package reclass

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/pillar/reclass/syntax"
)

// resolver evaluates the terms of one node, in two steps. A term's shape is the scalar, list or
// mapping that it stands for, with members still unresolved; its value is final throughout. So a
// member of a mapping may refer to a sibling through a reference to that same mapping.
//
// A method that fails records the fault and returns nil; whatever depends on it fails in silence.
type resolver struct {
	settings *Settings
	node     *subject
	root     *term
	// answer evaluates an inventory query.
	answer func(*resolver, *term) *term
	// observe, if set, hears of each reference that is followed.
	observe func(from *term, path []string)

	shapes map[*term]shapeMemo
	values map[*term]valueMemo
	// active holds the terms being evaluated, outermost first.
	active []*term
	// members is a stack of the values of unfinished containers.
	members []value.Value
	spent   int
	// unshared is about the memory of the containers that are made for this node alone.
	unshared int
	// stopped is set once a limit is passed.
	stopped bool

	faults      []*diag.Error
	overwritten []overwritten
}

type shapeMemo struct {
	shape *term
	done  bool
}

type valueMemo struct {
	resolved
	done bool
}

// shape returns the scalar, list or mapping that t stands for.
func (r *resolver) shape(t *term) *term {
	if t.kind <= mappingTerm {
		return t
	}
	if memo, ok := r.shapes[t]; ok {
		if !memo.done {
			return r.fail(r.cycle(t))
		}
		return memo.shape
	}
	r.shapes[t] = shapeMemo{}
	shape := r.freshShape(t)
	r.shapes[t] = shapeMemo{shape, true}
	return shape
}

func (r *resolver) freshShape(t *term) *term {
	shape, missing := r.tryShape(t)
	if missing != nil {
		return r.report(missing)
	}
	return shape
}

// tryShape leaves a missing reference in t itself for the caller to judge.
func (r *resolver) tryShape(t *term) (shape *term, missing *miss) {
	if t.kind <= mappingTerm {
		return t, nil
	}
	if !r.enter(t) {
		return nil, nil
	}
	switch t.kind {
	case textTerm:
		shape, missing = r.textShape(t)
	case queryTerm:
		shape = r.answer(r, t)
	case stackTerm:
		shape = r.stackShape(t)
	default:
		shape = r.shape(t.items[0])
	}
	r.leave()
	return shape, missing
}

func (r *resolver) textShape(t *term) (*term, *miss) {
	text := t.expression.text
	if len(text) == 1 {
		return r.follow(t, &text[0])
	}
	joined, ok, missing := r.join(t, text)
	if !ok {
		return nil, missing
	}
	return scalarAt(t, value.Str(joined)), nil
}

// join spells out a text that from holds. It goes on after a missing reference, to find them all.
func (r *resolver) join(from *term, text syntax.Text) (joined string, ok bool, missing *miss) {
	var room [8]string
	pieces, ok := room[:0], true
	for i := range text {
		piece := text[i].Literal
		if text[i].Name != nil {
			target, absent := r.follow(from, &text[i])
			if absent != nil {
				absent.earlier, missing = missing, absent
			}
			var result resolved
			if target != nil {
				result = r.sharedValue(target, nil)
			}
			if target != nil && target.isContainer() && !r.spend(from, int(result.size)*reprCost) {
				return "", false, nil
			}
			piece, ok = value.Text(result.value), ok && result.value != nil
		}
		if !r.spend(from, len(piece)) {
			return "", false, nil
		}
		pieces = append(pieces, piece)
	}
	return strings.Join(pieces, ""), ok, missing
}

// follow returns the shape of what a reference in from names.
func (r *resolver) follow(from *term, reference *syntax.Part) (*term, *miss) {
	path := reference.Path
	if path == nil {
		key, ok, missing := r.join(from, reference.Name)
		if missing != nil {
			missing.nested = true
		}
		if !ok {
			return nil, missing
		}
		path = r.settings.Marks.Split(key)
	}
	target, missing := r.lookup(r.root, from, path)
	if missing != nil {
		if unlisted := r.settings.unlisted(r.node, path); unlisted != nil {
			return unlisted, nil
		}
		if reference.Default != nil {
			return r.fallBack(from, reference.Default)
		}
	}
	if r.observe != nil {
		r.observe(from, path)
	}
	if target == nil {
		return nil, missing
	}
	return r.shape(target), nil
}

// fallBack returns the shape of a reference's default, which is another reference or else YAML.
func (r *resolver) fallBack(from *term, text syntax.Text) (*term, *miss) {
	if len(text) == 1 && text[0].Name != nil {
		return r.follow(from, &text[0])
	}
	written, ok, missing := r.join(from, text)
	if !ok {
		return nil, missing
	}
	data, err := pyyaml.Load(diag.Inline(from.pos, written), pyyaml.Reclass)
	if err != nil {
		return r.fail(diag.Errorf(from.pos, "the default of the reference in %s is not YAML: %w",
			r.pathOf(from), diag.Split(err)[0].Cause)), nil
	}
	shape := from.derive(scalarTerm, nil)
	(&compiler{settings: r.settings, verbatim: true}).fill(shape, value.OrNone(data), 0)
	return shape, nil
}

// lookup returns the term at a path below root.
func (r *resolver) lookup(root, from *term, path []string) (*term, *miss) {
	for i, step := range path {
		holder := r.shape(root)
		if holder == nil {
			return nil, nil
		}
		root = holder.child(step)
		// reclass reads no list index as the last step.
		if holder.kind == listTerm && i < len(path)-1 {
			root = itemAt(holder, step)
		}
		if root == nil {
			return nil, &miss{from: from, key: path, step: i, holder: holder}
		}
	}
	return root, nil
}

func itemAt(list *term, step string) *term {
	i, err := strconv.Atoi(strings.TrimSpace(step))
	if i < 0 {
		i += len(list.items)
	}
	if err != nil || i < 0 || i >= len(list.items) {
		return nil
	}
	return list.items[i]
}

// value returns the final value of t. Where that equals like, the value at the same key of a
// similar node, it is like itself: a thousand resolved nodes then take little more memory than their roles.
func (r *resolver) value(t *term, like value.Value) resolved {
	if t.value != nil {
		return t.resolved
	}
	if t.isContainer() {
		return r.containerValue(t, like)
	}
	var shape *term
	if t.kind == textTerm {
		// Most texts are never referred to, and evaluating one again is cheaper than remembering all.
		shape = r.freshShape(t)
	} else {
		shape = r.shape(t)
	}
	switch {
	case shape == nil:
		return resolved{}
	case shape.value != nil:
		return shape.resolved
	case !r.enter(t):
		return resolved{}
	}
	defer r.leave()
	return r.sharedValue(shape, like)
}

// sharedValue is value for a shape that was reached through a reference, and may be again.
func (r *resolver) sharedValue(shape *term, like value.Value) resolved {
	if shape.value != nil {
		return r.checked(shape, shape.resolved)
	}
	if memo, ok := r.values[shape]; ok {
		if !memo.done {
			r.fail(r.cycle(shape))
		}
		return memo.resolved
	}
	r.values[shape] = valueMemo{}
	result := r.containerValue(shape, like)
	r.values[shape] = valueMemo{result, true}
	return result
}

func (r *resolver) containerValue(t *term, like value.Value) resolved {
	if !r.spend(t, len(t.items)*memberCost) || !r.enter(t) {
		return resolved{}
	}
	var result resolved
	start, complete, alike := len(r.members), true, sameType(t, like)
	for i, item := range t.items {
		other, samePlace := counterpart(like, i, item)
		member := r.value(item, other)
		if samePlace && identical(member.value, other) {
			member.value = other
		} else {
			alike = false
		}
		complete = complete && member.value != nil
		result.include(item.key, member)
		r.members = append(r.members, member.value)
	}
	if members := r.members[start:]; complete && alike {
		result.value = like
	} else if complete {
		result.value = t.assemble(func(i int) value.Value { return members[i] })
		r.unshared += (1 + len(members)) * memberCost
	}
	r.members = r.members[:start]
	r.leave()
	return r.checked(t, result)
}

// sameType reports whether like is the same kind of container as t, and as long.
func sameType(t *term, like value.Value) bool {
	switch like := like.(type) {
	case *value.Dict:
		return t.kind == mappingTerm && like.Len() == len(t.items)
	case *value.List:
		return t.kind == listTerm && like.Len() == len(t.items)
	}
	return false
}

// counterpart returns member i of like, and whether it has the key and position of item.
func counterpart(like value.Value, i int, item *term) (value.Value, bool) {
	switch like := like.(type) {
	case *value.Dict:
		if entries := like.Entries(); i < len(entries) {
			return entries[i].Value, entries[i].Pos == item.pos && identical(entries[i].Key, item.key)
		}
	case *value.List:
		if i < len(like.Items) {
			return like.Items[i], like.Pos(i) == item.pos
		}
	}
	return nil, false
}

// identical reports whether nothing, not even a type or a position, tells a from b.
func identical(a, b value.Value) bool {
	switch a := a.(type) {
	case value.Str:
		b, ok := b.(value.Str)
		return ok && a == b
	case value.Float:
		b, ok := b.(value.Float)
		return ok && math.Float64bits(float64(a)) == math.Float64bits(float64(b))
	case *value.Dict:
		b, ok := b.(*value.Dict)
		return ok && (a == b || slices.EqualFunc(a.Entries(), b.Entries(), func(x, y value.Entry) bool {
			return x.Pos == y.Pos && identical(x.Key, y.Key) && identical(x.Value, y.Value)
		}))
	case *value.List:
		b, ok := b.(*value.List)
		return ok && (a == b || slices.Equal(a.Places, b.Places) && slices.EqualFunc(a.Items, b.Items, identical))
	}
	return a == b
}
