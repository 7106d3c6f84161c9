package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/git"
)

// goal is what rev means on the remote.
type goal struct {
	// commit may be abbreviated. It is empty for a bare clone, and for an empty repository.
	commit string
	// ref is the full name of a branch or tag, and upstream the name of such a branch in the clone.
	ref, upstream string
	label         string
}

// findGoal is for a clone that is there.
func (f *following) findGoal(ctx context.Context, view host.View) error {
	rev := string(f.Rev)
	tracking := string(f.Remote) + "/" + rev
	var candidates []string
	switch {
	case f.style == clonedOnce && f.Branch == "":
		candidates = []string{"HEAD"}
	case f.style == clonedOnce:
		candidates = []string{"refs/heads/" + rev, "refs/remotes/" + tracking, "refs/tags/" + rev}
	case f.style.detaches() && isCommitName(rev):
		candidates = []string{rev}
	case f.style == pinnedLocally:
		candidates = []string{"refs/remotes/" + tracking, "refs/tags/" + rev}
	}
	for _, candidate := range candidates {
		commit, err := f.git.WholeCommit(ctx, view, candidate)
		if err != nil {
			return err
		}
		if commit == "" {
			continue
		}
		f.local = true
		f.goal = goal{commit: commit, ref: candidate, label: fmt.Sprintf("%s (%s)", rev, git.Short(commit))}
		if strings.HasPrefix(candidate, "refs/remotes/") {
			f.goal.upstream = tracking
		}
		f.detachAtTag()
		return nil
	}
	if f.style == pinnedLocally {
		return fmt.Errorf("the clone has no revision '%s', and fetch_remote is off", rev)
	}
	return f.askRemote(ctx, view, f.git)
}

// detachAtTag follows git clone --branch, which takes a tag too.
func (f *following) detachAtTag() {
	if f.style == clonedOnce && strings.HasPrefix(f.goal.ref, "refs/tags/") {
		once := *f.Latest
		once.Branch = ""
		once.style = pinned
		f.Latest = &once
	}
}

func isCommitName(rev string) bool {
	return len(rev) >= 4 && len(rev) <= 64 && strings.Trim(strings.ToLower(rev), "0123456789abcdef") == ""
}

func (f *following) askRemote(ctx context.Context, view host.View, g git.Git) error {
	output, err := g.Ask(ctx, view, "ls-remote", "--", f.alias)
	if failure, ok := errors.AsType[tool.Failure](err); ok {
		// In a preview, an earlier state may yet supply the repository, or the way to it.
		return host.Missing("Failed to check remote refs: %s", strings.TrimSpace(failure.Stderr))
	}
	f.remote = git.ParseRefs(output)
	if err != nil || f.Bare {
		return err
	}
	f.goal, err = f.resolve(string(f.Rev))
	if err == nil && f.Depth > 0 && f.goal.ref == "" {
		err = errors.New("with depth, rev must name a branch or tag of the remote repository")
	}
	f.detachAtTag()
	return err
}

func (f *following) resolve(rev string) (goal, error) {
	branch, tag := "refs/heads/"+rev, "refs/tags/"+rev
	labelled := func(name, commit string) string { return fmt.Sprintf("%s (%s)", name, git.Short(commit)) }
	if commit := f.remote[rev]; rev == "HEAD" {
		return goal{commit: commit, label: labelled("remote HEAD", commit)}, nil
	}
	if commit, upstream := f.remote[branch], string(f.Remote)+"/"+rev; commit != "" {
		return goal{commit, branch, upstream, labelled(upstream, commit)}, nil
	}
	if commit := cmp.Or(f.remote[tag+"^{}"], f.remote[tag]); commit != "" {
		return goal{commit: commit, ref: tag, label: labelled(rev, commit)}, nil
	}
	if commit := strings.ToLower(rev); isCommitName(rev) {
		return goal{commit: commit, label: git.Short(commit)}, nil
	}
	return goal{}, fmt.Errorf("no revision matching '%s' exists in the remote repository", rev)
}

func (f *following) config() git.Config { return git.Config{Repo: f.git.Dir, Account: f.Account} }

func (f *following) remoteKey(name string) git.Key {
	return git.Key("remote." + string(f.Remote) + "." + name)
}

// isMisdirected reports whether the clone fetches from elsewhere. Any further URLs are only pushed to.
func (f *following) isMisdirected(ctx context.Context, env *minion.Env) (bool, error) {
	if f.local {
		return false, nil
	}
	urls, err := f.config().Get(ctx, env, f.remoteKey("url"))
	return len(urls) == 0 || urls[0] != f.address, err
}

func (f *following) setRemote(ctx context.Context, h host.Host) error {
	if f.local {
		return nil
	}
	urls, err := f.config().Get(ctx, f.env.On(h), f.remoteKey("url"))
	if err != nil || len(urls) > 0 && urls[0] == f.address {
		return err
	}
	if len(urls) == 0 {
		// This goes first, as the URL is the sign of a remote that has been set up.
		branches := fmt.Sprintf("+refs/heads/*:refs/remotes/%s/*", f.Remote)
		if err := f.config().Set(ctx, f.env.Env, h, f.remoteKey("fetch"), []string{branches}); err != nil {
			return err
		}
	}
	urls = append([]string{f.address}, urls[min(1, len(urls)):]...)
	if err := f.config().Set(ctx, f.env.Env, h, f.remoteKey("url"), urls); err != nil {
		return err
	}
	f.changes.With("remote", value.Str(f.address))
	f.remarks = append(f.remarks, fmt.Sprintf("Remote '%s' set to %s", f.Remote, f.address))
	return nil
}

// fetch prunes only if options say so: the user's fetch.prune would delete tags and a bare clone's branches.
func (f *following) fetch(ctx context.Context, h host.Host, options []string, refspecs ...string) error {
	words := append([]string{"fetch", "--no-prune", "--no-recurse-submodules"}, options...)
	if f.ForceFetch {
		words = append(words, "--force")
	}
	err := f.do(ctx, h, f.address+" was fetched", slices.Concat(words, []string{"--", string(f.Remote)}, refspecs)...)
	if tool.Said(err, "[rejected]") || f.Bare && tool.Said(err, "exists; cannot create 'refs/heads/") {
		return fmt.Errorf("%w\nset force_fetch to take rewritten history", err)
	}
	return err
}
