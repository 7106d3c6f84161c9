package git

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/git"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

func (*Latest) Records() record.Shape { return git.Repositories().Shape() }

// becoming is the Apply of a state that leaves a repository as wanted. A simulation goes on from that record,
// but still doubts later states, as only a real run can tell which files come with it.
func becoming(dir host.Path, wanted git.Repository, preview states.Report, apply applier) applier {
	return func(ctx context.Context, h host.Host) (states.Report, error) {
		host.KeepWhole(ctx, h, dir, ".")
		report := preview
		err := git.Repositories().Become(ctx, h, map[string]*git.Repository{string(dir): &wanted}, func(context.Context, host.Host) error {
			made, err := apply(ctx, h)
			if !errors.Is(err, host.ErrDeferred) {
				report = made
			}
			return err
		})
		return report, err
	}
}

type applier = func(context.Context, host.Host) (states.Report, error)

// foreseeRepository writes as much of a new repository as makes it pass for one.
func foreseeRepository(h host.Host, dir host.Path, bare bool, user string, doomed []host.Info) error {
	owner, err := file.Ownership{User: user}.Attrs(h)
	if err != nil {
		return err
	}
	if err := removeAll(h, dir, doomed); err != nil {
		return err
	}
	if !bare {
		dir = dir.Join(".git")
	}
	if err := host.MakeDirs(h, dir.Join("objects"), owner); err != nil {
		return err
	}
	return h.PutFile(dir.Join("HEAD"), host.Bytes(nil), owner)
}

// planAfter is for a repository that an earlier state of a simulation has made or changed.
func (f *following) planAfter(view host.View, earlier git.Repository) (states.Plan, error) {
	f.outcome.New = earlier.New
	if earlier == f.outcome || f.style == clonedOnce && f.Branch == "" {
		return states.Unchanged("%s", f.upToDate()), nil
	}
	otherRev := earlier.Rev != f.outcome.Rev && earlier.Rev != "HEAD" && f.Rev != "HEAD"
	otherBranch := earlier.Branch != f.outcome.Branch && earlier.Branch != "" && f.Branch != ""
	otherURL := earlier.URL != f.address && (earlier.URL == "" || earlier.Remote == f.outcome.Remote)
	// A preview must not promise an update that git may refuse.
	if !view.RunMode().IsOffline() || !otherRev && !otherBranch && !otherURL {
		return states.Plan{}, fmt.Errorf("an earlier state changes %s, so %w", f.Target, host.ErrDeferred)
	}
	preview := states.Report{
		Comment: "Repository would be updated to " + string(f.Rev), Changes: value.NewDict().With("revision", revisionChange(earlier.Rev, string(f.Rev))),
	}
	return f.plan(preview, func(context.Context, host.Host) error { return host.ErrDeferred }), nil
}
