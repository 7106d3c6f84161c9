package low

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/internal/diag"
)

// The faults of a Step, in Salt's words.
var (
	ErrLost  = errors.New("The following requisites were not found") //nolint:staticcheck // Salt's words
	ErrCycle = errors.New("Recursive requisite found")               //nolint:staticcheck // Salt's words
)

// Before yields the chunks that must have run before c, in the order in which c pulls them in. For a
// prereq those are whatever its target waits for, since the target is previewed on c's turn.
// It passes over the crowds that are settled, which may be nil.
func (c *Chunk) Before(settled map[*Crowd]bool) iter.Seq[*Chunk] {
	return func(yield func(*Chunk) bool) {
		walk := prereqWalk{holder: c, settled: settled, yield: yield}
		walk.through(c)
	}
}

type prereqWalk struct {
	holder  *Chunk
	settled map[*Crowd]bool
	yield   func(*Chunk) bool
	// inChain is true for the states on the way from the holder, and false for those that are done with.
	inChain map[*Chunk]bool
}

func (w *prereqWalk) through(c *Chunk) bool {
	previewed := c != w.holder
	for _, requisite := range c.Requisites {
		if requisite.Kind == Listen || previewed && requisite.Kind == Prerequired || w.settled[requisite.Crowd] {
			continue
		}
		for _, target := range requisite.Targets {
			switch {
			case requisite.Kind == Prereq:
				if !w.enter(target) {
					return false
				}
			case previewed && (target == w.holder || w.inChain[target]):
			case !w.yield(target):
				return false
			}
		}
	}
	return true
}

func (w *prereqWalk) enter(target *Chunk) bool {
	if _, walked := w.inChain[target]; walked || target == w.holder || !target.leadsToWaiting() {
		return true
	}
	if w.inChain == nil {
		w.inChain = map[*Chunk]bool{}
	}
	w.inChain[target] = true
	goesOn := w.through(target)
	w.inChain[target] = false
	return goesOn
}

// leadsToWaiting spares each state of a long chain of prereqs a walk to its end. In a cycle it errs towards true.
func (c *Chunk) leadsToWaiting() bool {
	if c.waits == 0 {
		c.waits = 1
		waits := slices.ContainsFunc(c.Requisites, func(requisite Requisite) bool {
			if requisite.Kind == Prereq {
				return slices.ContainsFunc(requisite.Targets, (*Chunk).leadsToWaiting)
			}
			return requisite.Kind != Listen && requisite.Kind != Prerequired
		})
		if !waits {
			c.waits = -1
		}
	}
	return c.waits > 0
}

// Step is a chunk's turn in a run.
type Step struct {
	Chunk *Chunk
	// Fault is set if the chunk cannot run: a requisite names nothing, or leads back to the chunk.
	Fault error
}

// Schedule returns the order in which the roots and what they wait for run: each after its requisites,
// which are pulled in depth first. Formulas rely on this order, and a topological sort gives another.
func (p *Program) Schedule(roots []*Chunk) []Step {
	walk := scheduler{depth: make([]int, len(p.Chunks)), program: p, settled: map[*Crowd]bool{}}
	for _, root := range roots {
		walk.visit(root)
	}
	return walk.steps
}

type scheduler struct {
	program *Program
	steps   []Step
	path    []*Chunk
	// depth is a chunk's place in path plus one, unvisited or scheduled.
	depth []int
	// settled are the crowds that are scheduled.
	settled map[*Crowd]bool
}

const (
	unvisited = 0
	scheduled = -1
)

func (s *scheduler) visit(chunk *Chunk) {
	if s.depth[chunk.Index] != unvisited {
		return
	}
	s.path = append(s.path, chunk)
	s.depth[chunk.Index] = len(s.path)
	fault := s.program.Lost(chunk, false)
	if fault == nil {
		for other := range chunk.Before(s.settled) {
			if start := s.depth[other.Index]; start > 0 {
				fault = cycleFault(s.path[start-1:])
				break
			}
			s.visit(other)
		}
	}
	for _, requisite := range chunk.Requisites {
		if requisite.Crowd != nil && fault == nil {
			s.settled[requisite.Crowd] = true
		}
	}
	s.path = s.path[:len(s.path)-1]
	s.depth[chunk.Index] = scheduled
	s.steps = append(s.steps, Step{Chunk: chunk, Fault: fault})
}

func cycleFault(members []*Chunk) error {
	ids := make([]string, len(members))
	for i, member := range members {
		ids[i] = member.ID
	}
	fault := diag.Errorf(members[len(members)-1].Pos, "%w: %s -> %s", ErrCycle, strings.Join(ids, " -> "), ids[0])
	for _, member := range members {
		fault.Notes = append(fault.Notes, member.ID+" is at "+member.Pos.String())
	}
	return fault
}

// Lost returns a fault for each requisite of chunk that names nothing: those that listen, or the others.
func (p *Program) Lost(chunk *Chunk, listening bool) error {
	var faults diag.List
	for _, requisite := range chunk.Requisites {
		if requisite.Lost && (requisite.Kind == Listen) == listening {
			fault := diag.Errorf(requisite.Pos, "%w: %s of '%s' names %s", ErrLost, requisite.Kind, chunk.ID, requisite.Reference)
			faults.Add(p.suggest(fault, requisite))
		}
	}
	return faults.Err()
}

func (p *Program) suggest(fault *diag.Error, lost Requisite) *diag.Error {
	target := lost.Reference.Target
	if named := p.index.exactly(high.Reference{Module: high.AnyModule, Target: target}); len(named) > 0 {
		fault = fault.About(target)
		fault.Nearest = named[0].Module + ": " + target
		return fault.Note("did you mean " + fault.Nearest + "?")
	}
	const maxSuggestions = 50
	if !p.index.suggested[lost.Reference] && len(p.index.suggested) >= maxSuggestions {
		return fault.About(target)
	}
	p.index.suggested[lost.Reference] = true
	return fault.Suggest(target, func(yield func(string) bool) {
		for _, chunk := range p.Chunks {
			for reference := range chunk.references() {
				if reference.Module == lost.Reference.Module && !yield(reference.Target) {
					return
				}
			}
		}
	})
}
