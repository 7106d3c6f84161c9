package low

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"gosalt/internal/diag"
)

// The faults of a Step, in Salt's words.
var (
	ErrLost  = errors.New("The following requisites were not found") //nolint:staticcheck // Salt's words
	ErrCycle = errors.New("Recursive requisite found")               //nolint:staticcheck // Salt's words
)

// Before yields the chunks that must have run before c, in the order in which c pulls them in. For a
// prereq those are whatever its target waits for, since the target is previewed on c's turn.
func (c *Chunk) Before() iter.Seq[*Chunk] {
	return func(yield func(*Chunk) bool) { c.yieldBefore([]*Chunk{c}, map[*Chunk]bool{}, yield) }
}

// yieldBefore walks a chain of prereqs, whose last member is c. walked spares a second way to the same state.
func (c *Chunk) yieldBefore(chain []*Chunk, walked map[*Chunk]bool, yield func(*Chunk) bool) bool {
	previewed := len(chain) > 1
	for _, requisite := range c.Requisites {
		for _, target := range requisite.Targets {
			switch {
			case requisite.Kind == Listen, previewed && requisite.Kind == Prerequired:
			case requisite.Kind == Prereq:
				if walked[target] || target == chain[0] {
					continue
				}
				walked[target] = true
				if !target.yieldBefore(append(chain, target), walked, yield) {
					return false
				}
			case previewed && slices.Contains(chain, target):
			case !yield(target):
				return false
			}
		}
	}
	return true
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
	walk := scheduler{depth: make([]int, len(p.Chunks)), program: p}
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
		for other := range chunk.Before() {
			if start := s.depth[other.Index]; start > 0 {
				fault = cycleFault(s.path[start-1:])
				break
			}
			s.visit(other)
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
	for _, chunk := range p.Chunks {
		if chunk.ID == target || chunk.Name == target {
			fault = fault.About(target)
			fault.Nearest = chunk.Module + ": " + target
			return fault.Note("did you mean " + fault.Nearest + "?")
		}
	}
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
