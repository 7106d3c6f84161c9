package diff

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gosalt/engine/check"
	"gosalt/engine/node"
	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
)

// addFindings validates the new side, and keeps what the old one does not have.
func (r *Report) addFindings(ctx context.Context, sides [2]Side, change *sim.Change, scope Scope) error {
	old, updated := sides[0].Project.Quiet(), sides[1].Project.Quiet()
	checked := check.Scope{Nodes: scope.Nodes, OS: scope.systems(), Progress: scope.Progress}
	if updated.Checkout != "" {
		checked.SLS = scope.SLS
	}
	found, err := check.SinceChange(ctx, old, updated, change, checked)
	// The scope's SLS files narrow a node's own states, and stand in for them where there are none.
	if len(scope.SLS) > 0 && (errors.Is(err, node.ErrNoStates) || err == nil && allIdle(found)) {
		checked.SLS = scope.SLS
		found, err = check.SinceChange(ctx, old, updated, change, checked)
	}
	if err != nil {
		// The new side has no such node or no states, which the comparison has shown.
		return ctx.Err()
	}
	r.Check = *found.Without(func(found finding.Finding) bool { return r.PillarOnly && found.Code == check.MissingSource })
	// A line of source may hold what only the comparison knows to be a secret.
	for i := range r.Check.Findings {
		r.Check.Findings[i].Excerpt = ""
	}
	r.Faults = slices.DeleteFunc(r.Faults, r.isFound)
	return nil
}

// isFound reports whether a new error stands at the line of a fault.
func (r *Report) isFound(fault *diag.Error) bool {
	return fault.Pos.Known() && slices.ContainsFunc(r.Check.Of(finding.Error), func(found finding.Finding) bool {
		return found.File == fault.Pos.Source.Name && found.Line == int(fault.Pos.Line)
	})
}

func allIdle(found *finding.Report) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(found.Verdicts)), func(verdict finding.Verdict) bool { return verdict != finding.Idle })
}

// Failed reports whether the change brings an error.
func (r *Report) Failed() bool { return len(r.Faults) > 0 || r.Check.Failed() }
