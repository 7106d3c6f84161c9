package low

import (
	"iter"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/internal/diag"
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
	// Crowd is set for a require with many Targets.
	Crowd *Crowd
}

// Crowd is the targets of an SLS or a glob. Thousands of states may require thousands, so what is known of
// them all is kept once, and the targets have no edges of their own.
type Crowd struct {
	requiredBy []*Chunk
}

const smallestCrowd = 16

// RequiredBy yields the states that require or watch c.
func (c *Chunk) RequiredBy() iter.Seq[*Chunk] {
	return func(yield func(*Chunk) bool) {
		for _, edge := range c.Dependants {
			if (edge.Kind == Require || edge.Kind == Watch) && !yield(edge.Chunk) {
				return
			}
		}
		for _, crowd := range c.crowds {
			if slices.ContainsFunc(crowd.requiredBy, func(other *Chunk) bool { return !yield(other) }) {
				return
			}
		}
	}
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
				index.link(chunk, requisite)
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

func (x *index) link(chunk *Chunk, requisite Requisite) {
	if requisite.Kind != Require || len(requisite.Targets) < smallestCrowd {
		chunk.add(requisite)
		return
	}
	// The index answers a reference with the same slice each time.
	first := &requisite.Targets[0]
	if x.crowds[first] == nil {
		x.crowds[first] = &Crowd{}
		for _, target := range requisite.Targets {
			target.crowds = append(target.crowds, x.crowds[first])
		}
	}
	requisite.Crowd = x.crowds[first]
	requisite.Crowd.requiredBy = append(requisite.Crowd.requiredBy, chunk)
	chunk.Requisites = append(chunk.Requisites, requisite)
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
