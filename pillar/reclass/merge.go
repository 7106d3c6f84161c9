package reclass

import (
	"slices"

	"gosalt/internal/value"
)

// mappingBuilder gathers all definitions of each key before it combines them, so that merging many
// classes costs their size, and a key that only one defines is shared untouched.
type mappingBuilder struct {
	*term
	ownsIndex bool
	// repeated holds, by place, the definitions of each key that has several.
	repeated map[int][]*term
}

func (b *mappingBuilder) add(item *term) {
	i := b.find(item.name())
	if i < 0 {
		b.items = append(b.items, item)
		b.ownsIndex = b.reindex(b.ownsIndex)
		return
	}
	if b.repeated == nil {
		b.repeated = map[int][]*term{}
	}
	if earlier := b.repeated[i]; earlier != nil {
		b.repeated[i] = append(earlier, item)
	} else {
		b.repeated[i] = []*term{b.items[i], item}
	}
}

func (b *mappingBuilder) finish() *term {
	for i, definitions := range b.repeated {
		b.items[i] = combine(definitions)
	}
	return b.settle(nil)
}

// mergeMappings merges mappings whose keys are cooked, later over earlier.
func mergeMappings(mappings []*term) *term {
	if len(mappings) == 0 {
		return (&term{kind: mappingTerm}).settle(nil)
	}
	first, last := mappings[0], mappings[len(mappings)-1]
	if len(mappings) == 1 {
		return first
	}
	items := make([]*term, 0, len(first.items)+len(last.items))
	merged := mappingBuilder{term: last.derive(mappingTerm, append(items, first.items...))}
	merged.index = first.index
	for _, mapping := range mappings[1:] {
		for _, item := range mapping.items {
			merged.add(item)
		}
	}
	return merged.finish()
}

func joinLists(lists []*term) *term {
	joined := lists[len(lists)-1].derive(listTerm, nil)
	for _, list := range lists {
		joined.items = append(joined.items, list.items...)
	}
	return joined.settle(nil)
}

// combine merges the definitions of one key as far as no reference, prefix or setting has a say,
// and stacks the rest. It is associative, which is what lets nodes share their merged classes.
func combine(definitions []*term) *term {
	if slices.ContainsFunc(definitions, func(t *term) bool { return t.kind == stackTerm }) {
		definitions = unstack(definitions)
	}
	var layers []*term
	for start, end := 0, 1; start < len(definitions); start, end = end, end+1 {
		for end < len(definitions) && mergesPlainly(definitions[start], definitions[end]) {
			end++
		}
		merged := mergeAlike(definitions[start:end])
		if end-start == len(definitions) {
			return merged
		}
		layers = append(layers, merged)
	}
	return winner(layers).derive(stackTerm, layers)
}

func unstack(definitions []*term) []*term {
	var layers []*term
	for _, definition := range definitions {
		if definition.kind == stackTerm {
			layers = append(layers, definition.items...)
		} else {
			layers = append(layers, definition)
		}
	}
	return layers
}

// winner returns the definition that has the last word.
func winner(layers []*term) *term {
	if i := slices.IndexFunc(layers, func(t *term) bool { return t.constant }); i >= 0 {
		return layers[i]
	}
	return layers[len(layers)-1]
}

func mergesPlainly(a, b *term) bool {
	if a.kind != b.kind || a.prefixed() || b.prefixed() {
		return false
	}
	return a.isContainer() || a.kind == scalarTerm && !value.IsNone(a.value) && !value.IsNone(b.value)
}

func mergeAlike(run []*term) *term {
	switch last := run[len(run)-1]; {
	case len(run) == 1 || last.kind == scalarTerm:
		return last
	case last.kind == listTerm:
		return joinLists(run)
	}
	return mergeMappings(run)
}
