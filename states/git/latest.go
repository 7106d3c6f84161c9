package git

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/git"
	"gosalt/states"
)

type Latest struct {
	Name   git.Word  `salt:"name,required" doc:"The URL or path of the repository to follow."`
	Target host.Path `salt:"target,required" doc:"The directory of the clone."`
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

	style style
}

// style is which state is at work. git.cloned and git.detached are narrower forms of git.latest.
type style int

const (
	followed style = iota
	clonedOnce
	pinned
	// pinnedLocally never asks the remote about a clone that is there.
	pinnedLocally
)

func (s style) detaches() bool { return s == pinned || s == pinnedLocally }

// ForceReset says when local work may be discarded.
type ForceReset struct{ OnUpdate, Always bool }

func (f *ForceReset) DecodeArg(given value.Value) error {
	if value.Text(given) == "remote-changes" {
		f.OnUpdate = true
		return nil
	}
	if args.Decode(&f.Always, given) != nil {
		return args.Mismatch("true, false or remote-changes", given)
	}
	f.OnUpdate = f.Always
	return nil
}

func (l *Latest) Validate() error {
	l.Bare = l.Bare || l.Mirror
	switch {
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
	env *states.Env
	git git.Git
	// alias is the address as git's arguments may have it.
	address, alias string
	remote         git.Refs
	goal           goal
	outcome        git.Repository
	// local marks a goal that the clone could tell, so that the remote is left alone.
	local bool

	changes *value.Dict
	remarks []string
}

func (l *Latest) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	// Reports show a state's name, and this one may hold credentials.
	for _, credentials := range git.Credentials(string(l.Name)) {
		env.Keyring.Secrets.Add(credentials)
	}
	if err := host.CheckLinks(env.View(), l.Target); err != nil {
		return states.Plan{}, err
	}
	g, address, err := l.Open(l.In("").At(l.Target), l.Name)
	if err != nil {
		return states.Plan{}, err
	}
	// With this setting, a checkout would also reset submodules, unknown to the journal.
	g.Options = append(g.Options, "-c", "submodule.recurse=false")
	f := &following{Latest: l, env: env, address: address, changes: value.NewDict()}
	f.git, f.alias = g.Conceal(env.Env, address)
	f.outcome = git.Repository{
		Bare: l.Bare, Submodules: l.Submodules, Remote: string(l.Remote), URL: address, Rev: string(l.Rev), Branch: string(l.Branch),
	}
	plan, err := f.choosePlan(ctx, env.View())
	if tidy := (workplace{env, l.Target}).tidying(ctx); tidy != nil {
		plan.Record = func(h host.Host) error { return errors.Join(tidy(h), f.dropStaging(h)) }
	}
	return plan, err
}

func (f *following) choosePlan(ctx context.Context, view host.View) (states.Plan, error) {
	if !git.IsRepository(view, f.Target, f.Bare) {
		return f.planClone(ctx, view)
	}
	earlier, err := git.Repositories().Find(ctx, f.env.Env, string(f.Target))
	if err != nil {
		return states.Plan{}, err
	}
	if earlier != nil {
		return f.planAfter(view, *earlier)
	}
	if f.style == clonedOnce && f.Branch == "" && f.interrupted(view) == nil {
		return states.Unchanged("Repository already exists at %s", f.Target), nil
	}
	if err := f.findGoal(ctx, view); err != nil {
		return states.Plan{}, err
	}
	if f.Bare {
		return f.planBare(ctx, view)
	}
	if c := f.interrupted(view); c != nil {
		return f.planMending(*c), nil
	}
	return f.planUpdate(ctx, view)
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
	return states.Plan{Preview: preview, Apply: becoming(f.Target, f.outcome, preview, func(ctx context.Context, h host.Host) (states.Report, error) {
		err := workplace{f.env, f.Target}.guard(ctx, h, func() error { return apply(ctx, h) })
		return states.Report{Comment: sentences(f.remarks), Changes: f.changes}, err
	})}
}

func (f *following) upToDate() string { return fmt.Sprintf("Repository %s is up-to-date", f.Target) }

func revisionChange(old, now string) *value.Dict {
	if old == "" {
		return modules.OldAndNew(value.None, value.Str(now))
	}
	return modules.OldAndNew(value.Str(old), value.Str(now))
}
