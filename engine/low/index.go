package low

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// index finds chunks by reference, without a scan for each one.
type index struct {
	chunks   []*Chunk
	includes map[string][]string
	literal  map[high.Reference][]*Chunk
	globs    map[high.Reference][]*Chunk
	// sorted holds the keys of literal, so that a glob is only tried on those with its prefix.
	sorted []high.Reference
	crowds map[**Chunk]*Crowd
	// suggested are the lost references that get a search for a near spelling, each of which reads all names.
	suggested map[high.Reference]bool
}

func newIndex(chunks []*Chunk, includes map[string][]string) *index {
	return &index{
		chunks: chunks, includes: includes,
		globs: map[high.Reference][]*Chunk{}, crowds: map[**Chunk]*Crowd{}, suggested: map[high.Reference]bool{},
	}
}

func (x *index) requisites(chunk *Chunk, argument string) iter.Seq[Requisite] {
	return func(yield func(Requisite) bool) {
		entry := chunk.Arguments.Entry(value.Str(argument))
		if entry.Value == nil {
			return
		}
		for reference, pos := range high.References(entry) {
			reference.Module, _, _ = strings.Cut(reference.Module, ".")
			targets, found := x.find(reference, chunk)
			if !yield(Requisite{Kind: Kind(argument), Reference: reference, Pos: pos, Targets: targets, Lost: !found}) {
				return
			}
		}
	}
}

func (x *index) find(reference high.Reference, from *Chunk) (targets []*Chunk, found bool) {
	if pattern.IsGlob(reference.Target) {
		targets = x.matching(reference)
	} else {
		targets = x.exactly(reference)
	}
	if _, loaded := x.includes[reference.Target]; len(targets) == 0 && loaded && reference.Module == high.WholeSLS {
		// An SLS without states of its own stands for what it includes.
		key := high.Reference{Module: "included for " + from.SLS, Target: reference.Target}
		if _, known := x.globs[key]; !known {
			x.globs[key] = x.included(reference.Target, map[string]bool{from.SLS: true})
		}
		return x.globs[key], true
	}
	return targets, len(targets) > 0
}

func (x *index) exactly(reference high.Reference) []*Chunk {
	if x.literal == nil {
		x.literal = make(map[high.Reference][]*Chunk, 4*len(x.chunks))
		for _, chunk := range x.chunks {
			for key := range chunk.references() {
				x.literal[key] = append(x.literal[key], chunk)
			}
		}
	}
	return x.literal[reference]
}

func (x *index) matching(reference high.Reference) []*Chunk {
	targets, known := x.globs[reference]
	if known {
		return targets
	}
	targets = slices.Clone(x.exactly(reference))
	if x.sorted == nil {
		x.sorted = slices.SortedFunc(maps.Keys(x.literal), compareReferences)
	}
	prefix := high.Reference{Module: reference.Module, Target: reference.Target[:strings.IndexAny(reference.Target, "*?[")]}
	start, _ := slices.BinarySearchFunc(x.sorted, prefix, compareReferences)
	for _, key := range x.sorted[start:] {
		if key.Module != prefix.Module || !strings.HasPrefix(key.Target, prefix.Target) {
			break
		}
		if pattern.Glob(reference.Target, key.Target) {
			targets = append(targets, x.literal[key]...)
		}
	}
	slices.SortFunc(targets, byIndex)
	targets = slices.Compact(targets)
	x.globs[reference] = targets
	return targets
}

func (x *index) included(sls string, seen map[string]bool) []*Chunk {
	if seen[sls] {
		return nil
	}
	seen[sls] = true
	targets := slices.Clone(x.exactly(high.Reference{Module: high.WholeSLS, Target: sls}))
	for _, include := range x.includes[sls] {
		targets = append(targets, x.included(include, seen)...)
	}
	slices.SortFunc(targets, byIndex)
	return targets
}

func byIndex(a, b *Chunk) int { return a.Index - b.Index }

func compareReferences(a, b high.Reference) int {
	return cmp.Or(strings.Compare(a.Module, b.Module), strings.Compare(a.Target, b.Target))
}

// references yields each way to name the chunk.
func (c *Chunk) references() iter.Seq[high.Reference] {
	return func(yield func(high.Reference) bool) {
		_ = yield(high.Reference{Module: high.WholeSLS, Target: c.SLS}) &&
			yield(high.Reference{Module: c.Module, Target: c.ID}) && yield(high.Reference{Module: high.AnyModule, Target: c.ID}) &&
			c.Name != c.ID &&
			yield(high.Reference{Module: c.Module, Target: c.Name}) && yield(high.Reference{Module: high.AnyModule, Target: c.Name})
	}
}
