package git

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/git"
	"gosalt/states"
)

// bareFetch is how to fetch into a bare clone.
type bareFetch struct {
	*following
	local             git.Refs
	options, refspecs []string
	// moved has the references that this will change, and blocking those that must first make way.
	moved    *value.Dict
	blocking []string
}

func (f *following) planBare(ctx context.Context, view host.View) (states.Plan, error) {
	local, err := f.git.LocalRefs(ctx, view)
	if err != nil {
		return states.Plan{}, err
	}
	misdirected, err := f.isMisdirected(ctx, f.env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	b := &bareFetch{following: f, local: local, moved: value.NewDict()}
	b.survey()
	changes := value.NewDict()
	if misdirected {
		changes.With("remote", value.Str(f.address))
	}
	if b.moved.Len() > 0 {
		changes.With("refs", b.moved)
	}
	if changes.Len() == 0 {
		return states.Unchanged("%s", f.upToDate()), nil
	}
	return f.plan(states.Report{Comment: fmt.Sprintf("Bare repository at %s would be fetched", f.Target), Changes: changes}, b.apply), nil
}

func (b *bareFetch) survey() {
	patterns := []string{"refs/heads/" + string(b.Branches)}
	var removed []string
	switch {
	case b.Mirror:
		b.options = []string{"--prune", "--force"}
		patterns = []string{"refs/*"}
		removed = slices.DeleteFunc(b.local.Below(""), func(name string) bool { return b.remote[name] != "" })
	case b.Depth > 0:
		// Such a clone has only some branches.
		patterns = nil
		for _, name := range b.local.Below("refs/heads/") {
			patterns = append(patterns, "refs/heads/"+name)
		}
	case b.FetchTags:
		patterns = append(patterns, "refs/tags/"+string(b.Tags))
	}
	if !b.Mirror && b.SyncTags && b.FetchTags {
		b.blocking = b.local.Blocking("refs/tags/", b.remote.Below("refs/tags/"))
	}
	if !b.Mirror && b.ForceFetch {
		b.blocking = append(b.blocking, b.local.Blocking("refs/heads/", b.remote.Below("refs/heads/"))...)
	}
	for _, name := range slices.Concat(removed, b.blocking) {
		b.moved.With(name, modules.OldAndNew(value.Str(b.local[name]), value.None))
	}
	for _, glob := range patterns {
		b.refspecs = append(b.refspecs, glob+":"+glob)
		for _, name := range b.outdated(b.local, glob) {
			b.moved.With(name, revisionChange(b.local[name], b.remote[name]))
		}
	}
}

func (b *bareFetch) apply(ctx context.Context, h host.Host) error {
	if err := b.setRemote(ctx, h); err != nil || b.moved.Len() == 0 {
		return err
	}
	if err := b.git.DeleteRefs(ctx, h, b.blocking); err != nil {
		return err
	}
	if err := b.fetch(ctx, h, b.options, b.refspecs...); err != nil {
		return err
	}
	b.changes.With("refs", b.moved)
	now, err := b.git.LocalRefs(ctx, h)
	for name := range b.moved.Names() {
		if err == nil && now[name] == b.local[name] {
			err = fmt.Errorf("git fetch succeeded, but left %s as it was", name)
		}
	}
	return err
}
