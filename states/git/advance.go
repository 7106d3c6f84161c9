package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/git"
)

func (u *update) apply(ctx context.Context, h host.Host) error {
	for _, step := range []func(context.Context, host.Host) error{u.download, u.checkOut, u.track, u.updateModules} {
		if err := step(ctx, h); err != nil {
			return err
		}
	}
	return nil
}

// download changes the references, and leaves the working tree alone.
func (u *update) download(ctx context.Context, h host.Host) (err error) {
	if err := u.setRemote(ctx, h, u.setup); err != nil {
		return err
	}
	if u.fetches() {
		if err := u.fetch(ctx, h, nil, u.refspecs()...); err != nil {
			return err
		}
		if u.newTags != nil {
			u.changes.With("new_tags", value.Strings(u.newTags))
		}
		if u.commit, err = u.git.Commit(ctx, h, u.goal.commit); err != nil || u.commit == "" {
			return cmp.Or(err, fmt.Errorf("fetching did not retrieve rev '%s' from %s", u.Rev, u.address))
		}
		if !u.moves() && u.changes.Len() == 0 {
			u.changes.With("fetched", value.Str(u.commit))
		}
	}
	if u.staleTags != nil {
		remark := "The following tags were removed from the local checkout: " + strings.Join(u.staleTags, ", ")
		if err = u.do(ctx, h, remark, append([]string{"tag", "--delete", "--"}, u.staleTags...)...); err == nil {
			u.changes.With("deleted_tags", value.Strings(u.staleTags))
		}
	}
	return err
}

func (u *update) refspecs() (refspecs []string) {
	// Rewritten history of a remote-tracking branch loses nothing of the clone's own.
	branch := func(name git.Word) string { return fmt.Sprintf("+refs/heads/%s:refs/remotes/%s/%[1]s", name, u.Remote) }
	tag := func(name git.Word) string { return fmt.Sprintf("+refs/tags/%s:refs/tags/%[1]s", name) }
	switch {
	case u.goal.upstream != "":
		refspecs = append(refspecs, branch(u.Rev))
	case u.goal.ref != "":
		refspecs = append(refspecs, tag(u.Rev))
	case u.Rev == "HEAD":
		refspecs = append(refspecs, "HEAD")
	}
	if u.Depth == 0 {
		refspecs = append(refspecs, branch(u.Branches))
	}
	if u.Depth == 0 && u.FetchTags {
		refspecs = append(refspecs, tag(u.Tags))
	}
	return refspecs
}

func (u *update) checkOut(ctx context.Context, h host.Host) error {
	discards, err := u.judge(ctx, h)
	switch {
	case err != nil:
		return err
	case u.switches():
		words := []string{"checkout", "--no-track", "-B", string(u.Branch), u.commit}
		if u.dirty {
			words = slices.Insert(words, 1, "--force")
		}
		if err = u.do(ctx, h, fmt.Sprintf("Branch '%s' was checked out at %s", u.Branch, u.goal.label), words...); err == nil && !u.fresh {
			u.changes.With("branch", revisionChange(u.branch, string(u.Branch)))
		}
	case discards:
		err = u.do(ctx, h, "Repository was hard-reset to "+u.goal.label, "reset", "--hard", u.commit, "--")
	case u.moves():
		err = u.do(ctx, h, "Repository was fast-forwarded to "+u.goal.label, "merge", "--ff-only", u.commit)
	default:
		return nil
	}
	if err == nil && discards && !u.fresh {
		u.changes.With("forced update", value.Bool(true))
	}
	if err == nil && u.head != u.commit {
		u.changes.With("revision", revisionChange(u.head, u.commit))
		u.staleModules = u.Submodules
	}
	return err
}

func (u *update) track(ctx context.Context, h host.Host) error {
	if !u.tracks() {
		return nil
	}
	if u.Depth > 0 {
		// A shallow clone knows only the branch that it was made from.
		if err := u.do(ctx, h, "", "remote", "set-branches", "--", string(u.Remote), string(u.Rev)); err != nil {
			return err
		}
	}
	err := u.do(ctx, h, "Tracking branch was set to "+u.goal.upstream, "branch", "--set-upstream-to=refs/remotes/"+u.goal.upstream)
	if err == nil && !u.fresh {
		u.changes.With("upstream", value.Str(u.goal.upstream))
	}
	return err
}

func (u *update) updateModules(ctx context.Context, h host.Host) error {
	if !u.staleModules {
		return nil
	}
	err := u.do(ctx, h, "", "submodule", "update", "--init", "--recursive")
	if err == nil && u.changes.Field("revision") == nil && !u.fresh {
		u.changes.With("submodules", value.Bool(true))
		u.remarks = append(u.remarks, "Submodules were updated")
	}
	return err
}
