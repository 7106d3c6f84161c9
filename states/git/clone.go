package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/git"
	"gosalt/states"
)

func (f *following) planClone(ctx context.Context, view host.View) (states.Plan, error) {
	members, err := inTheWay(view, f.Target, f.ForceClone, "force_clone")
	if err != nil {
		return states.Plan{}, err
	}
	outside := f.git
	outside.Dir = ""
	// A preview can show the clone even if git or the remote is still to come.
	obstacle := f.askRemote(ctx, view, outside)
	if obstacle != nil && !errors.Is(obstacle, host.ErrDeferred) && !errors.Is(obstacle, fs.ErrNotExist) {
		return states.Plan{}, obstacle
	}
	cloned := value.Str(f.address + " => " + string(f.Target))
	preview := states.Report{
		Comment: fmt.Sprintf("Repository %s would be cloned to %s", f.address, f.Target), Changes: value.NewDict().With("new", cloned),
	}
	if len(members) > 0 {
		preview.Changes.With("forced clone", value.Bool(true))
	}
	return f.plan(preview, func(ctx context.Context, h host.Host) error {
		if obstacle != nil {
			return obstacle
		}
		if len(members) > 0 {
			f.changes.With("forced clone", value.Bool(true))
		}
		if err := removeAll(h, f.Target, members); err != nil {
			return err
		}
		if f.Bare { // before 2.39, git refuses --origin for a bare clone
			outside.Options = append(slices.Clip(outside.Options), "-c", "clone.defaultRemoteName="+string(f.Remote))
		}
		if _, err := outside.Run(ctx, h, f.cloneWords()...); err != nil {
			return err
		}
		f.changes.With("new", cloned)
		f.remarks = append(f.remarks, fmt.Sprintf("%s cloned to %s", f.address, f.Target))
		return f.settleClone(ctx, h)
	}), nil
}

func (f *following) cloneWords() []string {
	words := []string{"clone", "--origin=" + string(f.Remote)}
	if f.Mirror {
		words[1] = "--mirror"
	} else if f.Bare {
		words[1] = "--bare"
	}
	if f.Depth > 0 {
		words = append(words, "--depth="+strconv.Itoa(f.Depth))
	}
	if f.Depth > 0 && !f.Bare {
		words = append(words, "--branch="+string(f.Rev))
	}
	return append(words, "--", f.address, string(f.Target))
}

// settleClone moves a new clone, in which nothing can be lost, to the goal.
func (f *following) settleClone(ctx context.Context, h host.Host) error {
	if f.goal.commit == "" {
		return nil
	}
	u := &update{following: f, fresh: true}
	if err := u.survey(ctx, h); err != nil {
		return err
	}
	if err := u.apply(ctx, h); err != nil {
		return err
	}
	f.changes.Delete(value.Str("new_tags"))
	f.changes.With("revision", revisionChange("", u.commit))
	return nil
}

func (f *following) planBare(ctx context.Context, view host.View) (states.Plan, error) {
	setup, err := f.remoteSetup(ctx, view)
	if err != nil {
		return states.Plan{}, err
	}
	local, err := f.git.LocalRefs(ctx, view)
	if err != nil {
		return states.Plan{}, err
	}
	options, refspecs, moved := f.bareFetch(local)
	if moved.Len() == 0 && setup == nil {
		return states.Unchanged("%s", f.upToDate()), nil
	}
	preview := states.Report{Comment: fmt.Sprintf("Bare repository at %s would be fetched", f.Target), Changes: value.NewDict().With("refs", moved)}
	return f.plan(preview, func(ctx context.Context, h host.Host) error {
		if err := f.setRemote(ctx, h, setup); err != nil || moved.Len() == 0 {
			return err
		}
		err := f.fetch(ctx, h, options, refspecs...)
		if err == nil {
			f.changes.With("refs", moved)
		}
		return err
	}), nil
}

// bareFetch returns how to fetch into a bare clone, and the references that this will move.
func (f *following) bareFetch(local git.Refs) (options, refspecs []string, moved *value.Dict) {
	patterns := []string{"refs/heads/" + string(f.Branches)}
	moved = value.NewDict()
	switch {
	case f.Mirror:
		options, patterns = []string{"--prune", "--force"}, []string{"refs/*"}
		for _, name := range local.Below("") {
			if f.remote[name] == "" {
				moved.With(name, modules.OldAndNew(value.Str(local[name]), value.None))
			}
		}
	case f.Depth > 0:
		// Such a clone has only some branches.
		patterns = nil
		for _, name := range local.Below("refs/heads/") {
			patterns = append(patterns, "refs/heads/"+name)
		}
	case f.FetchTags:
		patterns = append(patterns, "refs/tags/"+string(f.Tags))
	}
	for _, glob := range patterns {
		refspecs = append(refspecs, glob+":"+glob)
		for _, name := range f.outdated(local, glob) {
			moved.With(name, revisionChange(local[name], f.remote[name]))
		}
	}
	return options, refspecs, moved
}
