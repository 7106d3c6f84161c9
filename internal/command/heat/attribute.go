package heat

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// attribute is what get_attr gives for a path, which starts with the attribute's name.
func (e *evaluator) attribute(r *resource, path []value.Value, pos diag.Pos) value.Value {
	unknown := inCloud(strings.Join(append([]string{r.path}, markWords(path)...), "."))
	if !e.spend(pos, 1, 0) || slices.ContainsFunc(path, isOpaque) {
		return unknown
	}
	if len(path) == 0 {
		if r.nested == nil {
			return unknown
		}
		all := value.NewDict()
		for name := range r.nested.template.outputs.Names() {
			all.With(name, e.use(r.nested.outputs[name]))
		}
		return all
	}
	name := value.Text(path[0])
	isGroup := r.kind == kindGroup || r.kind == kindScaling
	switch inner, isInner := strings.CutPrefix(name, "resource."); {
	case r.kind == kindNone:
		return value.None
	case name == "show":
	case isInner && (isGroup || r.nested != nil):
		return e.innerAttribute(r, inner, path[1:], pos)
	case r.nested != nil:
		if output, ok := r.nested.outputs[name]; ok {
			return pick(e.use(output), path[1:], value.None)
		}
		e.unknown(unknownOutput, pos, r.nested.template.name+" has no output", name, r.nested.template.outputs)
	case isGroup:
		return e.groupAttribute(r, name, path, pos)
	case r.content != nil && (name == "value") == (r.kind == kindValue) && (name == "value" || name == "config"):
		return pick(e.use(result{r.content, r.contentStep()}), path[1:], value.None)
	}
	return unknown
}

// markWords spells a path within a mark.
func markWords(path []value.Value) []string {
	words := value.Texts(path)
	for i, word := range words {
		words[i] = strings.ReplaceAll(strings.ReplaceAll(word, markStart, ""), markEnd, "")
	}
	return words
}

// innerAttribute serves resource.NAME and resource.NAME.ATTRIBUTE.
func (e *evaluator) innerAttribute(r *resource, reference string, path []value.Value, pos diag.Pos) value.Value {
	name, attribute, hasAttribute := strings.Cut(reference, ".")
	var inner *resource
	if r.nested != nil {
		inner = r.nested.resource(name)
	} else if i := slices.IndexFunc(r.members, func(member *resource) bool { return member.name == name }); i >= 0 {
		inner = r.members[i]
	}
	if inner == nil || inner.off {
		e.reportf(unknownResource, pos, "%s holds no resource %s", r.label, name)
		return failed()
	}
	if hasAttribute {
		path = append([]value.Value{value.Str(attribute)}, path...)
	}
	if len(path) == 0 {
		return e.use(inner.id())
	}
	return e.attribute(inner, path, pos)
}

func (e *evaluator) groupAttribute(r *resource, name string, path []value.Value, pos diag.Pos) value.Value {
	each := func(member *resource) value.Value { return e.attribute(member, path, pos) }
	switch name {
	case "removed_rsrc_list":
		return inCloud(r.path + "." + name)
	case "current_size":
		return value.Int(len(r.members))
	case "refs", "refs_map":
		each = func(member *resource) value.Value { return e.use(member.id()) }
	case "attributes", "outputs", "outputs_list":
		if name == "attributes" || r.kind == kindScaling {
			path = path[1:]
		}
	}
	list, byName := value.NewList(), value.NewDict()
	for _, member := range r.members {
		item := each(member)
		list.Append(item)
		byName.With(member.name, item)
	}
	switch {
	case name == "refs":
		return pick(list, path[1:], value.None)
	case name == "refs_map" || name == "attributes" || name == "outputs" && r.kind == kindScaling:
		return byName
	}
	return list
}

// pick follows keys and indexes into a value, and returns missing where they lead nowhere.
func pick(v value.Value, path []value.Value, missing value.Value) value.Value {
	if len(path) == 0 {
		return v
	}
	if isOpaque(path[0]) {
		return derived("item", path[0])
	}
	var next value.Value
	switch v := v.(type) {
	case *opaque:
		if v.hidden != nil {
			return hide(pick(v.hidden, path, missing))
		}
		if what, ok := strings.CutSuffix(v.text, markEnd); ok && strings.HasPrefix(what, markStart) {
			return &opaque{text: what + "." + strings.Join(markWords(path), ".") + markEnd}
		}
		return derived("item", v)
	case *value.Dict:
		if value.Hashable(path[0]) {
			next = v.Get(path[0])
		}
	case *value.List:
		next = itemAt(v.Items, path[0])
	}
	if next == nil {
		return missing
	}
	return pick(next, path[1:], missing)
}

// itemAt takes an index as a number or a text, and from the end if it is negative. It returns nil for any other.
func itemAt(list []value.Value, index value.Value) value.Value {
	number, _ := toNumber(index)
	i, ok := value.AsInt(number)
	if i < 0 {
		i += int64(len(list))
	}
	if !ok || i < 0 || i >= int64(len(list)) {
		return nil
	}
	return list[i]
}
