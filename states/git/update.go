package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/diag/phrase"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules/git"
	"gosalt/states"
)

// update brings a working tree to the goal.
type update struct {
	*following
	// fresh marks a clone that this run has made, and that has no files yet.
	fresh bool

	// head and branch are empty where there is none; upstream is the branch's.
	head, branch, upstream string
	dirty                  bool
	// edited are the files that make it dirty.
	edited      []string
	local       git.Refs
	misdirected bool
	// blocking are remote-tracking branches whose names keep git from fetching others.
	blocking []string
	// commit is the goal's in full, or empty until it has been fetched.
	commit             string
	newTags, staleTags []string
	staleModules       bool
}

func (f *following) planUpdate(ctx context.Context, view host.View) (states.Plan, error) {
	u := &update{following: f}
	if err := u.survey(ctx, f.env.Env); err != nil {
		return states.Plan{}, err
	}
	if u.dirty && u.head != "" && !hasIndex(view, git.Folder(view, f.Target)) {
		return f.planMending(checkout{Dir: f.Target, To: u.head}), nil
	}
	if f.goal.commit == "" {
		if u.head != "" {
			return states.Plan{}, errors.New("the remote repository has no HEAD, so a clone with commits cannot follow it")
		}
		return states.Unchanged("%s", f.upToDate()), nil
	}
	discards, err := u.judge(ctx, view)
	if err != nil {
		return states.Plan{}, err
	}
	preview := u.preview(discards)
	switch {
	case preview.Changes.Len() > 0:
		return f.plan(preview, u.apply), nil
	case u.style != followed:
		return states.Unchanged("Repository %s is already at %s", f.Target, f.goal.label), nil
	case !u.at(u.head):
		return states.Unchanged("%s is already present and local HEAD (%s) does not match, but update_head=False. HEAD has not been updated locally.", f.goal.label, git.Short(u.head)), nil
	case u.dirty:
		return states.Unchanged("%s, but with uncommitted changes. Set 'force_reset' to True to purge uncommitted changes.", f.upToDate()), nil
	}
	return states.Unchanged("%s", f.upToDate()), nil
}

func (u *update) survey(ctx context.Context, env *minion.Env) error {
	view := env.View()
	status, err := u.git.Ask(ctx, view, "status", "--porcelain=v2", "--branch", "--untracked-files=no", "--ignore-submodules")
	if err != nil {
		return err
	}
	u.readStatus(status)
	if u.local, err = u.git.LocalRefs(ctx, view); err != nil {
		return err
	}
	u.misdirected, err = u.isMisdirected(ctx, env)
	if err != nil || u.goal.commit == "" {
		return err
	}
	u.surveyTags()
	u.blocking = u.local.Blocking("refs/remotes/"+string(u.Remote)+"/", u.remote.Below("refs/heads/"))
	if u.Submodules && !u.fresh {
		if u.staleModules, err = hasStaleSubmodule(ctx, view, u.git); err != nil {
			return err
		}
	}
	u.commit = u.head
	if !u.at(u.head) {
		u.commit, err = u.git.WholeCommit(ctx, view, u.goal.commit)
	}
	return err
}

func (u *update) readStatus(status string) {
	for line := range strings.Lines(status) {
		header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "# ")
		switch name, text, _ := strings.Cut(header, " "); {
		case !isHeader:
			u.dirty = true
			u.edited = append(u.edited, pathOfEntry(header))
		case name == "branch.oid" && text != "(initial)":
			u.head = text
		case name == "branch.head" && text != "(detached)":
			u.branch = text
		case name == "branch.upstream":
			u.upstream = text
		}
	}
}

// pathOfEntry reads a line of git status, whose first word says how many come before the path.
func pathOfEntry(line string) string {
	kind, _, _ := strings.Cut(line, " ")
	before := map[string]int{"1": 8, "2": 9, "u": 10}[kind]
	words := strings.SplitN(line, " ", before+1)
	path, _, _ := strings.Cut(words[len(words)-1], "\t")
	return path
}

// loss says what a forced update discards.
func (u *update) loss() string {
	if u.dirty {
		return "Local changes would be discarded in " + phrase.Some(u.edited, mostNamed)
	}
	return fmt.Sprintf("Commits of %s that %s lacks would be discarded", git.Short(u.base()), u.goal.label)
}

func (u *update) surveyTags() {
	if u.FetchTags && u.Depth == 0 && u.style == followed {
		for _, name := range u.outdated(u.local, "refs/tags/"+string(u.Tags)) {
			u.newTags = append(u.newTags, strings.TrimPrefix(name, "refs/tags/"))
		}
	}
	for _, tag := range u.local.Below("refs/tags/") {
		if u.SyncTags && u.remote["refs/tags/"+tag] == "" {
			u.staleTags = append(u.staleTags, tag)
		}
	}
}

// outdated lists the remote's references that match glob, and that the clone lacks or has elsewhere.
func (f *following) outdated(local git.Refs, glob string) []string {
	return slices.DeleteFunc(f.remote.Below(""), func(name string) bool {
		return local[name] == f.remote[name] || !pattern.Glob(glob, name)
	})
}

func (u *update) at(commit string) bool { return strings.HasPrefix(commit, u.goal.commit) }

func (u *update) switches() bool { return u.Branch != "" && string(u.Branch) != u.branch }

// base is where the branch stands that is to be moved, or empty if it is still to be made.
func (u *update) base() string {
	if u.switches() {
		return u.local["refs/heads/"+string(u.Branch)]
	}
	return u.head
}

func (u *update) moves() bool {
	return !u.at(u.base()) && (u.UpdateHead || u.switches())
}

// tracks reports whether the branch has to be given the goal's branch as its upstream.
func (u *update) tracks() bool {
	if u.style.detaches() {
		return false
	}
	return u.goal.upstream != "" && (u.switches() || u.branch != "" && u.upstream != u.goal.upstream)
}

func (u *update) fetches() bool {
	return u.commit == "" || u.newTags != nil || u.goal.upstream != "" && u.local["refs/remotes/"+u.goal.upstream] != u.goal.commit
}

// judge says whether reaching the goal discards local work, and refuses what no argument allows.
// Until the goal has been fetched, it can speak only of uncommitted changes.
func (u *update) judge(ctx context.Context, view host.View) (discards bool, err error) {
	switch {
	case u.style != followed:
		return u.judgeCheckout(ctx, view)
	case u.dirty && u.switches():
		if !u.ForceCheckout {
			return false, fmt.Errorf("local branch '%s' has uncommitted changes; set force_checkout to discard them", u.branch)
		}
		discards = true
	case u.dirty && u.moves():
		if !u.ForceReset.OnUpdate {
			return false, u.refusal("there are uncommitted changes")
		}
		return true, nil
	case u.dirty:
		return u.ForceReset.Always && u.at(u.head), nil
	}
	if !u.moves() || u.base() == "" || u.commit == "" {
		return discards, nil
	}
	_, forward, err := u.git.Find(ctx, view, "merge-base", "--is-ancestor", u.base(), u.commit)
	if err != nil || forward {
		return discards, err
	}
	if !u.ForceReset.OnUpdate {
		return false, u.refusal("this is not a fast-forward merge")
	}
	return true, nil
}

// judgeCheckout is judge for git checkout's own rule: edits stay, unless the goal has those files otherwise.
func (u *update) judgeCheckout(ctx context.Context, view host.View) (discards bool, err error) {
	switch {
	case !u.dirty:
		return false, nil
	case u.ForceReset.Always, u.ForceCheckout && u.moves():
		return true, nil
	case u.commit == "" || u.head == "" || u.at(u.head):
		return false, nil
	}
	differing, err := u.git.Ask(ctx, view, "diff", "--name-only", "--no-renames", u.head, u.commit, "--")
	if err != nil {
		return false, err
	}
	for _, path := range strings.Split(differing, "\n") {
		if slices.Contains(u.edited, path) {
			return false, fmt.Errorf("checking out %s would overwrite uncommitted changes in %s", u.goal.label, path)
		}
	}
	return false, nil
}

func (u *update) refusal(reason string) error {
	return fmt.Errorf("the repository would be updated from %s to %s, but %s; set force_reset to force this update",
		git.Short(u.base()), git.Short(u.goal.commit), reason)
}

func (u *update) preview(discards bool) states.Report {
	changes := value.NewDict()
	var remarks []string
	note := func(due bool, key string, change value.Value, remark string) {
		if due {
			changes.With(key, change)
			remarks = append(remarks, remark)
		}
	}
	note(u.misdirected, "remote", value.Str(u.address), fmt.Sprintf("Remote '%s' would be set to %s", u.Remote, u.address))
	note(u.fetches(), "fetched", value.Str(u.goal.commit), fmt.Sprintf("Remote '%s' would be fetched", u.Remote))
	note(u.newTags != nil, "new_tags", value.Strings(u.newTags), "Tags would be added")
	note(u.staleTags != nil, "deleted_tags", value.Strings(u.staleTags), "Tags that the remote lacks would be removed")
	note(u.switches(), "branch", revisionChange(u.branch, string(u.Branch)), fmt.Sprintf("Branch '%s' would be checked out", u.Branch))
	note(discards, "forced update", value.Bool(true), u.loss())
	note(!u.at(u.head) && (u.moves() || u.switches()), "revision", revisionChange(u.head, cmp.Or(u.commit, u.goal.commit)), "Repository would be updated to "+u.goal.label)
	note(u.tracks(), "upstream", value.Str(u.goal.upstream), "Tracking branch would be set to "+u.goal.upstream)
	note(u.staleModules, "submodules", value.Bool(true), "Submodules would be updated")
	return states.Report{Comment: sentences(remarks), Changes: changes}
}
