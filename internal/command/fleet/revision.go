package fleet

import (
	"context"
	"errors"
	"sync"

	"gosalt/engine/project"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
	"gosalt/internal/minion/journal"
	"gosalt/internal/source/gitfs"
)

// Lag is how the commit that a node last got stands to the controller's checkout.
type Lag string

const (
	// Unknown is for a project outside of git.
	Unknown Lag = ""
	Current Lag = "current"
	Behind  Lag = "behind"
	// Ahead is a commit with work that the checkout may lack.
	Ahead Lag = "ahead"
)

// lagOf asks git once for each commit.
func (f *Fleet) lagOf(has journal.Revision) Lag {
	judge, _ := f.standings.LoadOrStore(has.Commit, sync.OnceValue(func() Lag {
		return LagOf(context.Background(), f.project, has, f.stamp().Revision)
	}))
	return judge.(func() Lag)()
}

// LagOf compares what a node has with the project's own revision.
func LagOf(ctx context.Context, site *project.Project, has, own journal.Revision) Lag {
	checkout, _ := site.GitCheckout()
	switch {
	case own.Commit == "":
		return Unknown
	case has.Commit == own.Commit:
		return Current
	case has.Commit != "" && isAhead(ctx, checkout, has, own):
		return Ahead
	}
	return Behind
}

// isAhead goes by time only where git cannot tell: for a commit that was amended or rebased, and in a shallow clone.
func isAhead(ctx context.Context, checkout gitfs.Checkout, has, own journal.Revision) bool {
	isNewer := has.Committed.After(own.Committed)
	included, err := checkout.Precedes(ctx, has.Commit, own.Commit)
	switch {
	case errors.Is(err, gitfs.ErrNoCommit):
		return isNewer || !checkout.IsShallow(ctx)
	case included:
		return false
	}
	follows, _ := checkout.Precedes(ctx, own.Commit, has.Commit)
	return follows || isNewer || checkout.RemoteHas(ctx, has.Commit)
}

// leave refuses to roll a node back unasked. A preview shows what that would do.
func (v *visit) leave(leaving *wire.Leaving) error {
	if v.options.AllowRollback || v.lagOf(leaving.Revision) != Ahead {
		return nil
	}
	fault := diag.Errorf(diag.Pos{}, "the node has the commit %s, which this checkout at %s does not include; "+
		"pull first, or pass --allow-rollback", leaving.Revision, v.stamp().Revision)
	if !leaving.Preview {
		return fault
	}
	v.warnings = append(v.warnings, fault)
	return nil
}
