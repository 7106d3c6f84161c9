package low

import (
	"iter"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// Kind is the name of a requisite.
type Kind string

// The requisites. Prerequired is the other end of a prereq.
const (
	Require      Kind = "require"
	RequireAny   Kind = "require_any"
	Watch        Kind = "watch"
	WatchAny     Kind = "watch_any"
	Prereq       Kind = "prereq"
	Onfail       Kind = "onfail"
	OnfailAny    Kind = "onfail_any"
	OnfailAll    Kind = "onfail_all"
	Onchanges    Kind = "onchanges"
	OnchangesAny Kind = "onchanges_any"
	Prerequired  Kind = "prerequired"
	Listen       Kind = "listen"
)

// Requisite is one reference of a chunk.
type Requisite struct {
	Kind      Kind
	Reference high.Reference
	Pos       diag.Pos
	// Targets is shared between chunks.
	Targets []*Chunk
	// Lost marks a reference that names nothing.
	Lost bool
}

// Edge is a requisite seen from its target.
type Edge struct {
	Kind  Kind
	Chunk *Chunk
}

// Program is the linked chunks of a run.
type Program struct {
	Chunks []*Chunk
	// Listeners are the chunks that listen, in the order in which they would react.
	Listeners []*Chunk
	Warnings  []*diag.Error

	index *index
}

// Holds reports whether an SLS was read for the program.
func (p *Program) Holds(sls string) bool {
	_, read := p.index.includes[sls]
	return read
}

// Mentions reports whether any chunk has this ID or name.
func (p *Program) Mentions(name string) bool {
	return len(p.index.exactly(high.Reference{Module: high.AnyModule, Target: name})) > 0
}

// Compile resolves source and links its chunks.
func Compile(source *high.High) (*Program, error) {
	err := source.Resolve()
	program := &Program{Chunks: Expand(source), Warnings: source.Warnings}
	program.warnOfNames(source)
	index := newIndex(program.Chunks, source.Includes)
	program.index = index
	for _, chunk := range program.Chunks {
		for _, kind := range []Kind{Require, RequireAny, Watch, WatchAny, Prereq, Onfail, OnfailAny, OnfailAll, Onchanges, OnchangesAny} {
			for requisite := range index.requisites(chunk, string(kind)) {
				chunk.add(requisite)
			}
		}
	}
	for _, chunk := range program.Chunks {
		for _, edge := range chunk.Dependants {
			if edge.Kind == Prereq {
				chunk.Requisites = append(chunk.Requisites, edge.Chunk.asRequisite(Prerequired, edge.Chunk.Place(string(Prereq))))
			}
		}
		program.linkListeners(index, chunk)
		program.linkLoosely(chunk)
	}
	return program, err
}

// warnOfNames is for a name that is a list, for which Salt silently takes the ID.
func (p *Program) warnOfNames(source *high.High) {
	for _, block := range source.Blocks {
		for _, declaration := range block.Declarations {
			for _, argument := range declaration.Arguments {
				list, isList := argument.Value.(*value.List)
				if isList && argument.Key == value.Str("name") && !slices.Equal(value.Texts(list.Items), []string{block.ID}) {
					warning := diag.Errorf(argument.Pos, "name is a list, so the state takes its ID '%s' for it", block.ID)
					p.Warnings = append(slices.Clip(p.Warnings), warning.Note("did you mean names?"))
				}
			}
		}
	}
}

// IsLoose reports whether an argument is one of the forms of require that real trees are full of, and Salt ignores.
func IsLoose(argument string) bool {
	switch argument {
	case "requires", "required", "requires_in", "required_in":
		return true
	}
	return false
}

func (p *Program) linkLoosely(chunk *Chunk) {
	for name := range chunk.Arguments.Names() {
		if !IsLoose(name) {
			continue
		}
		for _, target := range p.Named(chunk, name) {
			if strings.HasSuffix(name, "_in") {
				target.Loose = append(target.Loose, chunk)
			} else {
				chunk.Loose = append(chunk.Loose, target)
			}
		}
	}
}

// Named returns the states that an argument of chunk would name if it were a requisite.
func (p *Program) Named(chunk *Chunk, argument string) (targets []*Chunk) {
	for requisite := range p.index.requisites(chunk, argument) {
		targets = append(targets, requisite.Targets...)
	}
	return targets
}

func (c *Chunk) add(requisite Requisite) {
	c.Requisites = append(c.Requisites, requisite)
	for _, target := range requisite.Targets {
		target.Dependants = append(target.Dependants, Edge{requisite.Kind, c})
	}
}

func (c *Chunk) asRequisite(kind Kind, pos diag.Pos) Requisite {
	return Requisite{Kind: kind, Reference: high.Reference{Module: c.Module, Target: c.ID}, Pos: pos, Targets: []*Chunk{c}}
}

func (p *Program) linkListeners(index *index, chunk *Chunk) {
	listen := func(listener *Chunk, requisite Requisite) {
		if !slices.ContainsFunc(listener.Requisites, func(old Requisite) bool { return old.Kind == Listen }) {
			p.Listeners = append(p.Listeners, listener)
		}
		requisite.Kind = Listen
		listener.add(requisite)
	}
	for requisite := range index.requisites(chunk, "listen") {
		listen(chunk, requisite)
	}
	for requisite := range index.requisites(chunk, "listen_in") {
		if requisite.Lost {
			listen(chunk, requisite)
		}
		for _, listener := range requisite.Targets {
			listen(listener, chunk.asRequisite(Listen, requisite.Pos))
		}
	}
}

// index finds chunks by reference, without a scan for each one.
type index struct {
	chunks   []*Chunk
	includes map[string][]string
	literal  map[high.Reference][]*Chunk
	globs    map[high.Reference][]*Chunk
}

func newIndex(chunks []*Chunk, includes map[string][]string) *index {
	return &index{chunks: chunks, includes: includes, globs: map[high.Reference][]*Chunk{}}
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
		return x.included(reference.Target, map[string]bool{from.SLS: true}), true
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
	for _, chunk := range x.chunks {
		for key := range chunk.references() {
			if key == reference || key.Module == reference.Module && pattern.Glob(reference.Target, key.Target) {
				targets = append(targets, chunk)
				break
			}
		}
	}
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
	slices.SortFunc(targets, func(a, b *Chunk) int { return a.Index - b.Index })
	return targets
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
