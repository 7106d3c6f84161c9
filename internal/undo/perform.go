package undo

import (
	"context"
	"slices"

	"gosalt/internal/host"
)

// perform starts services last, once all that they read is back. It stops them first, but for the records that they keep.
func (r *restorer) perform(ctx context.Context) {
	var due, starts []*step
	stopAt := 0
	for _, next := range r.steps {
		kept, isUnit := next.subject.(*unit)
		switch {
		case next.err != nil || next.done:
		case isUnit && kept.verb() == host.Stop:
			due = slices.Insert(due, stopAt, next)
			stopAt++
		case isUnit && kept.verb() == host.Start:
			starts = append(starts, next)
		default:
			due = append(due, next)
			if _, isRecord := next.subject.(*record); isRecord {
				stopAt = len(due)
			}
		}
	}
	var packages []*step
	for _, next := range due {
		if isVersion(next.subject) {
			packages = append(packages, next)
			continue
		}
		r.restorePackages(ctx, packages)
		packages = nil
		if ctx.Err() != nil {
			return
		}
		next.end(next.restore(ctx, r))
	}
	r.restorePackages(ctx, packages)
	r.retry(ctx)
	r.settle(ctx)
	r.react(ctx)
	for _, start := range starts {
		start.end(start.restore(ctx, r))
	}
	if len(starts)+len(r.reacted) > 0 {
		r.retryRecords(ctx)
	}
}

// retryRecords serves those whose server the run had stopped or moved.
func (r *restorer) retryRecords(ctx context.Context) {
	for _, next := range r.steps {
		kept, isRecord := next.subject.(*record)
		if !isRecord || kept.Step == 0 || !next.waits && !next.unread {
			continue
		}
		now, err := kept.look(ctx, &looker{View: r})
		switch {
		case err != nil && next.after == "" && !r.RunMode().IsReal():
			next.end(nil) // a preview has started no server
		case err != nil:
		case next.unread && next.after != "" && now != next.after && !r.predates(now, r.lastStep(kept)):
			next.end(errChanged)
		default:
			next.end(kept.restore(ctx, r))
		}
	}
}

// retry serves what had to wait for something that the run had touched earlier, such as a folder that it first
// changed and then removed.
func (r *restorer) retry(ctx context.Context) {
	for progress := true; progress && ctx.Err() == nil; {
		waiting := slices.DeleteFunc(slices.Clone(r.steps), func(next *step) bool { return !next.waits })
		var packages []*step
		for _, next := range waiting {
			if isVersion(next.subject) {
				packages = append(packages, next)
			} else {
				next.end(next.restore(ctx, r))
			}
		}
		r.retryPackages(ctx, packages)
		progress = slices.ContainsFunc(waiting, func(next *step) bool { return !next.waits })
	}
}
