package reclass

import (
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Limits, each far above what a real model needs.
const (
	// MaxNodeSize bounds a node's parameters written out in full, and the work of expanding references.
	MaxNodeSize = 64 << 20
	// MaxReferenceDepth bounds a chain of references, each waiting for the next.
	MaxReferenceDepth = 5000
	// MaxIncludeDepth bounds a chain of classes, each including the next.
	MaxIncludeDepth = 500
	// MaxNames bounds the classes, and the applications, that one file lists.
	MaxNames = 5000
	// MaxReferences bounds the references that one file writes.
	MaxReferences = 200_000
	// MaxFaults is how many faults of one node's references are reported.
	MaxFaults = 1000
	// MaxFolders bounds the folders of nodes or of classes, which links can multiply.
	MaxFolders = 50_000
)

// maxClassName stops references from building a name that no file could have.
const maxClassName = 4096

// About the bytes of memory that one member takes: in any container, and in a mapping that is being merged.
const (
	memberCost      = 64
	mappingItemCost = 256
)

// reprCost is how many times its size spelling a container out as text may take, with quotes escaped.
const reprCost = 8

// enter notes that t is being evaluated, unless that passes a limit.
func (r *resolver) enter(t *term) bool {
	if len(r.active) >= MaxReferenceDepth {
		r.stop(diag.Errorf(t.pos, "references lead deeper than the limit of %d steps at %s", MaxReferenceDepth, r.pathOf(t)))
	}
	if r.stopped {
		return false
	}
	r.active = append(r.active, t)
	return true
}

func (r *resolver) leave() { r.active = r.active[:len(r.active)-1] }

// spend counts memory that evaluating t takes, and reports whether the node can afford it.
func (r *resolver) spend(t *term, size int) bool {
	r.spent += size
	if r.spent > MaxNodeSize {
		r.stop(r.tooLarge(t))
	}
	return !r.stopped
}

// checked returns result, unless it passes a limit.
func (r *resolver) checked(t *term, result resolved) resolved {
	switch {
	case result.size > MaxNodeSize:
		r.stop(r.tooLarge(t))
	case result.height > value.MaxDepth:
		r.stop(diag.Errorf(t.pos, "cannot expand %s: %w", r.pathOf(t), value.ErrTooDeep))
	default:
		return result
	}
	return resolved{}
}

func (r *resolver) tooLarge(t *term) *diag.Error {
	return diag.Errorf(t.pos, "cannot expand %s: the node would be larger than the limit of %d MiB", r.pathOf(t), MaxNodeSize>>20)
}

func (r *resolver) stop(fault *diag.Error) {
	if !r.stopped {
		r.faults, r.stopped = append(r.faults, fault), true
	}
}
