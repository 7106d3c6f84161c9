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
	"gosalt/states/kit/step"
)

func (u *update) apply(ctx context.Context, h host.Host) error {
	return u.take(ctx, h, u.download, u.checkOut, u.track, u.updateModules)
}

func (u *update) take(ctx context.Context, h host.Host, steps ...step.Action) error {
	for _, act := range steps {
		if err := act(ctx, h); err != nil {
			return err
		}
	}
	return nil
}

// download changes the references, and leaves the working tree alone.
func (u *update) download(ctx context.Context, h host.Host) error {
	if err := u.setRemote(ctx, h); err != nil {
		return err
	}
	// These go first, since a tag rel keeps git from making rel/1.
	if u.staleTags != nil {
		remark := "The following tags were removed from the local checkout: " + strings.Join(u.staleTags, ", ")
		if err := u.do(ctx, h, remark, append([]string{"tag", "--delete", "--"}, u.staleTags...)...); err != nil {
			return err
		}
		u.changes.With("deleted_tags", value.Strings(u.staleTags))
	}
	if !u.fetches() {
		return nil
	}
	if err := u.git.DeleteRefs(ctx, h, u.blocking); err != nil {
		return err
	}
	if err := u.fetch(ctx, h, nil, u.refspecs()...); err != nil {
		return err
	}
	if u.newTags != nil {
		u.changes.With("new_tags", value.Strings(u.newTags))
	}
	var err error
	u.commit, err = u.git.Commit(ctx, h, u.goal.commit)
	if err != nil || u.commit == "" {
		return cmp.Or(err, fmt.Errorf("fetching did not retrieve rev '%s' from %s", u.Rev, u.address))
	}
	if !u.moves() && u.changes.Len() == 0 {
		u.changes.With("fetched", value.Str(u.commit))
	}
	return nil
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
	if err != nil {
		return err
	}
	remark, words := u.checkOutWords(discards)
	if words == nil {
		return nil
	}
	if err := u.moveFiles(ctx, h, checkout{Dir: u.Target, From: u.head, To: u.commit}, u.git, words...); err != nil {
		return err
	}
	if err := u.verify(ctx, h, u.commit); err != nil {
		return err
	}
	u.remarks = append(u.remarks, remark)
	if u.switches() {
		u.changes.With("branch", revisionChange(u.branch, string(u.Branch)))
	}
	if discards {
		u.changes.With("forced update", value.Bool(true))
	}
	if u.head != u.commit {
		u.changes.With("revision", revisionChange(u.head, u.commit))
		u.staleModules = u.Submodules
	}
	return nil
}

// checkOutWords returns no words if the work tree stays as it is.
func (u *update) checkOutWords(discards bool) (remark string, words []string) {
	// A file that git ignores, such as a site's settings, is somebody's work too.
	ignored := "--no-overwrite-ignore"
	if u.ForceReset.OnUpdate || u.ForceCheckout {
		ignored = "--overwrite-ignore"
	}
	switch {
	case u.switches():
		words = []string{"checkout", ignored, "--no-track", "-B", string(u.Branch), u.commit}
		if u.dirty && discards {
			words = slices.Insert(words, 1, "--force")
		}
		return fmt.Sprintf("Branch '%s' was checked out at %s", u.Branch, u.goal.label), words
	case u.style.detaches() && u.moves():
		words = []string{"checkout", ignored, "--detach", u.commit}
		if discards {
			words = slices.Insert(words, 1, "--force")
		}
		return u.goal.label + " was checked out", words
	case discards:
		return "Repository was hard-reset to " + u.goal.label, []string{"reset", "--hard", u.commit, "--"}
	case u.moves():
		// The branch's mergeOptions may ask for a squash, which leaves HEAD behind.
		return "Repository was fast-forwarded to " + u.goal.label, []string{"merge", ignored, "--no-squash", "--ff-only", u.commit}
	}
	return "", nil
}

// verify does not take git's word for a checkout, which settings and hooks can turn into something else.
func (f *following) verify(ctx context.Context, view host.View, commit string) error {
	head, err := f.git.Ask(ctx, view, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil {
		return err
	}
	at, branch, _ := strings.Cut(head, "\n")
	wanted := "refs/heads/" + string(f.Branch)
	if f.Branch == "" {
		wanted = branch
	}
	if at != commit || branch != wanted {
		return fmt.Errorf("git succeeded, but left %s at %s in place of %s at %s; check the repository's settings and hooks",
			branch, git.Short(at), wanted, git.Short(commit))
	}
	return nil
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
	if err == nil {
		u.changes.With("upstream", value.Str(u.goal.upstream))
	}
	return err
}

func (u *update) updateModules(ctx context.Context, h host.Host) error {
	if !u.staleModules {
		return nil
	}
	err := u.updateSubmodules(ctx, h, u.git)
	if err == nil && u.changes.Field("revision") == nil {
		u.changes.With("submodules", value.Bool(true))
		u.remarks = append(u.remarks, "Submodules were updated")
	}
	return err
}
