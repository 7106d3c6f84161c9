package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/git"
	"gosalt/states"
)

// Latest is git.latest.
type Latest struct {
	Name   git.Word  `salt:"name,required" doc:"The URL or path of the repository to follow."`
	Target host.Path `salt:"target,required" doc:"The folder of the clone."`
	Rev    git.Word  `salt:"rev" default:"HEAD" doc:"The branch, tag or commit to be at."`
	Branch git.Word  `salt:"branch" doc:"The local branch to check out; by default the current one is moved."`
	git.Account
	UpdateHead    bool       `salt:"update_head" default:"true" doc:"Set to false to fetch, and leave the working tree where it is."`
	ForceCheckout bool       `salt:"force_checkout" doc:"Discard uncommitted changes in order to switch to branch."`
	ForceClone    bool       `salt:"force_clone" doc:"Empty a target that holds something else."`
	ForceFetch    bool       `salt:"force_fetch" doc:"Let rewritten history replace the branches and tags of a bare clone."`
	ForceReset    ForceReset `salt:"force_reset" doc:"Discard local commits and uncommitted changes; with remote-changes, only when there is an update."`
	Submodules    bool       `salt:"submodules" doc:"Keep submodules at their recorded commits too."`
	Bare          bool       `salt:"bare" doc:"Keep the branches and tags without a working tree."`
	Mirror        bool       `salt:"mirror" doc:"Keep a bare copy of all references."`
	Remote        git.Word   `salt:"remote" default:"origin" doc:"The remote's name in the clone."`
	FetchTags     bool       `salt:"fetch_tags" default:"true" doc:"Set to false to fetch only the tags of fetched history."`
	SyncTags      bool       `salt:"sync_tags" default:"true" doc:"Set to false to keep tags that the remote lacks."`
	Depth         int        `salt:"depth" doc:"Clone only this many commits, of a branch or tag."`
	Branches      git.Word   `salt:"refspec_branch" default:"*" doc:"A pattern for the branches to fetch."`
	Tags          git.Word   `salt:"refspec_tag" default:"*" doc:"A pattern for the tags to fetch."`
	git.Access
}

// ForceReset says when local work may be discarded.
type ForceReset struct{ OnUpdate, Always bool }

func (f *ForceReset) DecodeArg(given value.Value) error {
	if f.OnUpdate = value.Text(given) == "remote-changes"; f.OnUpdate {
		return nil
	}
	if args.Decode(&f.Always, given) != nil {
		return args.Mismatch("true, false or remote-changes", given)
	}
	f.OnUpdate = f.Always
	return nil
}

func (l *Latest) Validate() error {
	switch l.Bare = l.Bare || l.Mirror; {
	case l.Name == "" || l.Rev == "" || l.Remote == "":
		return errors.New("name, rev and remote cannot be empty")
	case l.Bare && l.Rev != "HEAD":
		return errors.New("rev is not compatible with mirror and bare")
	case l.Depth < 0:
		return errors.New("depth cannot be negative")
	}
	_, _, err := l.Open(git.Git{}, l.Name)
	return err
}

// following is one run of git.latest: what the remote has, and what has been done about it.
type following struct {
	*Latest
	git     git.Git
	address string
	remote  git.Refs
	goal    goal

	changes *value.Dict
	remarks []string
}

// goal is what rev means on the remote.
type goal struct {
	// commit may be abbreviated. It is empty for a bare clone, and for an empty repository.
	commit string
	// ref is the full name of a branch or tag, and upstream the name of such a branch in the clone.
	ref, upstream string
	label         string
}

func (l *Latest) Plan(ctx context.Context, env *states.Env) (plan states.Plan, err error) {
	// Reports show a state's name, and this one may hold credentials.
	for _, credentials := range git.Credentials(string(l.Name)) {
		env.Keyring.Secrets.Add(credentials)
	}
	if err := host.CheckLinks(env.View(), l.Target); err != nil {
		return states.Plan{}, err
	}
	f := &following{Latest: l, changes: value.NewDict()}
	if f.git, f.address, err = l.Open(l.In(l.Target).Confined(), l.Name); err != nil {
		return plan, err
	}
	if !git.IsRepository(env.View(), l.Target, l.Bare) {
		return f.planClone(ctx, env.View())
	}
	if err := f.askRemote(ctx, env.View(), f.git); err != nil {
		return plan, err
	}
	if l.Bare {
		return f.planBare(ctx, env.View())
	}
	return f.planUpdate(ctx, env.View())
}

func (f *following) askRemote(ctx context.Context, view host.View, g git.Git) error {
	output, err := g.Ask(ctx, view, "ls-remote", "--", f.address)
	if failure, ok := errors.AsType[git.Failure](err); ok {
		// In a preview, an earlier state may yet supply the repository, or the way to it.
		return host.Missing("Failed to check remote refs: %s", failure.Output)
	}
	if f.remote = git.ParseRefs(output); err != nil || f.Bare {
		return err
	}
	if f.goal, err = f.resolve(string(f.Rev)); err == nil && f.Depth > 0 && f.goal.ref == "" {
		err = errors.New("with depth, rev must name a branch or tag of the remote repository")
	}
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
	if commit := strings.ToLower(rev); len(rev) >= 4 && len(rev) <= 64 && strings.Trim(commit, "0123456789abcdef") == "" {
		return goal{commit: commit, label: git.Short(commit)}, nil
	}
	return goal{}, fmt.Errorf("no revision matching '%s' exists in the remote repository", rev)
}

// do runs git, and makes a remark if that succeeds.
func (f *following) do(ctx context.Context, h host.Host, remark string, words ...string) error {
	_, err := f.git.Run(ctx, h, words...)
	if err == nil && remark != "" {
		f.remarks = append(f.remarks, remark)
	}
	return err
}

// plan returns the plan whose report holds what apply has done, even if it then fails.
func (f *following) plan(preview states.Report, apply func(context.Context, host.Host) error) states.Plan {
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		err := apply(ctx, h)
		return states.Report{Comment: sentences(f.remarks), Changes: f.changes}, err
	}}
}

func (f *following) upToDate() string { return fmt.Sprintf("Repository %s is up-to-date", f.Target) }

// remoteSetup returns the subcommand that points the clone at the address, or nil if it does so.
func (f *following) remoteSetup(ctx context.Context, view host.View) ([]string, error) {
	current, found, err := f.git.Find(ctx, view, "config", "--get", "remote."+string(f.Remote)+".url")
	switch {
	case err != nil || current == f.address:
		return nil, err
	case found:
		return []string{"remote", "set-url", "--", string(f.Remote), f.address}, nil
	}
	return []string{"remote", "add", "--", string(f.Remote), f.address}, nil
}

func (f *following) setRemote(ctx context.Context, h host.Host, setup []string) error {
	if setup == nil {
		return nil
	}
	err := f.do(ctx, h, fmt.Sprintf("Remote '%s' set to %s", f.Remote, f.address), setup...)
	if err == nil {
		f.changes.With("remote", value.Str(f.address))
	}
	return err
}

func (f *following) fetch(ctx context.Context, h host.Host, options []string, refspecs ...string) error {
	words := append([]string{"fetch"}, options...)
	if f.ForceFetch {
		words = append(words, "--force")
	}
	err := f.do(ctx, h, f.address+" was fetched", append(append(words, "--", string(f.Remote)), refspecs...)...)
	if failure, ok := errors.AsType[git.Failure](err); ok && strings.Contains(failure.Output, "[rejected]") {
		return fmt.Errorf("%w\nset force_fetch to take rewritten history", err)
	}
	return err
}

func revisionChange(old, now string) *value.Dict {
	if old == "" {
		return modules.OldAndNew(value.None, value.Str(now))
	}
	return modules.OldAndNew(value.Str(old), value.Str(now))
}
