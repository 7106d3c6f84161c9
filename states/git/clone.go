package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/git"
	"gosalt/states"
)

// stagingName is the folder in the target where a clone is made. It takes its place only once it is whole and
// at the goal, so whatever a kill leaves there can be thrown away.
const stagingName = ".gosalt-clone"

func (f *following) staging() host.Path { return f.Target.Join(stagingName) }

func (f *following) planClone(ctx context.Context, view host.View) (states.Plan, error) {
	doomed, err := f.displaced(view)
	if err != nil {
		return states.Plan{}, err
	}
	// A preview can show the clone even if git or the remote is still to come.
	obstacle := f.askRemote(ctx, view, f.git.At(""))
	if obstacle != nil && !states.Awaited(obstacle) {
		return states.Plan{}, obstacle
	}
	preview := states.Report{
		Comment: fmt.Sprintf("Repository %s would be cloned to %s%s", f.address, f.Target, afterRemoving(doomed)),
		Changes: value.NewDict().With("new", f.cloned()),
	}
	if len(doomed) > 0 {
		preview.Changes.With("forced clone", value.Bool(true))
	}
	if obstacle != nil && !errors.Is(obstacle, host.ErrDeferred) {
		return states.Blocked(preview, obstacle)
	}
	f.outcome.New = true
	return f.plan(preview, func(ctx context.Context, h host.Host) error {
		err := f.clone(ctx, h, doomed)
		if errors.Is(err, host.ErrDeferred) {
			return cmp.Or(foreseeRepository(h, f.Target, f.Bare, f.User, doomed), err)
		}
		return err
	}), nil
}

func (f *following) cloned() value.Value { return value.Str(f.address + " => " + string(f.Target)) }

// displaced lists what force_clone removes. What has come to the target since a clone began there is in nobody's way.
func (f *following) displaced(view host.FileView) ([]host.Info, error) {
	if _, err := view.Lstat(f.staging()); err == nil && !f.ForceClone {
		return nil, nil
	}
	forceName := "force_clone"
	if f.style == clonedOnce {
		forceName = ""
	}
	members, err := inTheWay(view, f.Target, f.ForceClone, forceName)
	return slices.DeleteFunc(members, func(member host.Info) bool { return member.Name == stagingName }), err
}

func (f *following) clone(ctx context.Context, h host.Host, doomed []host.Info) error {
	before, err := host.OrAbsent(h.Stat(f.Target))
	if err != nil {
		return err
	}
	commit, err := f.stage(ctx, h)
	if err != nil && !wasKilled(ctx, err) {
		return cmp.Or(f.unstage(h, before.Kind != host.Absent), err)
	}
	if err != nil {
		return err
	}
	if len(doomed) > 0 {
		f.changes.With("forced clone", value.Bool(true))
	}
	if err := removeAll(h, f.Target, doomed); err != nil {
		return err
	}
	if err := moveMembers(h, f.staging(), f.Target); err != nil {
		return err
	}
	f.changes.With("new", f.cloned())
	f.remarks = append(f.remarks, fmt.Sprintf("%s cloned to %s", f.address, f.Target))
	if err := h.Remove(f.staging()); err != nil || commit == "" {
		return err
	}
	f.changes.With("revision", revisionChange("", commit))
	return f.populate(ctx, h, commit)
}

// stage returns the commit that is to be checked out, if any.
func (f *following) stage(ctx context.Context, h host.Host) (string, error) {
	// The folder itself stays, as the sign of a clone that has begun.
	leftovers, _ := h.ReadDir(f.staging())
	if err := removeAll(h, f.staging(), leftovers); err != nil {
		return "", err
	}
	outside := f.git.At("")
	if f.Bare { // before 2.39, git refuses --origin for a bare clone
		outside.Options = append(slices.Clip(outside.Options), "-c", "clone.defaultRemoteName="+string(f.Remote))
	}
	if _, err := outside.Run(ctx, h, f.cloneWords()...); err != nil {
		return "", err
	}
	staged := *f
	staged.git = f.git.At(f.staging())
	staged.changes = value.NewDict()
	if f.goal.commit == "" {
		return "", staged.setRemote(ctx, h)
	}
	u := &update{following: &staged, fresh: true}
	if err := u.survey(ctx, f.env.On(h)); err != nil {
		return "", err
	}
	err := u.take(ctx, h, u.download, u.point, u.track)
	return u.commit, err
}

// dropStaging is for a run that was killed just after its clone had taken its place.
func (f *following) dropStaging(h host.Host) error {
	if !git.IsRepository(h, f.Target, f.Bare) {
		return nil
	}
	return h.Remove(f.staging())
}

func (f *following) unstage(h host.Host, keepTarget bool) error {
	if err := h.Remove(f.staging()); err != nil {
		return err
	}
	if members, err := h.ReadDir(f.Target); err != nil || keepTarget || len(members) > 0 {
		return nil
	}
	return h.Remove(f.Target)
}

func (f *following) cloneWords() []string {
	words := []string{"clone", "--no-checkout", "--origin=" + string(f.Remote)}
	if f.Mirror {
		words = []string{"clone", "--mirror"}
	} else if f.Bare {
		words = []string{"clone", "--bare"}
	}
	if f.Depth > 0 {
		words = append(words, "--depth="+strconv.Itoa(f.Depth))
	}
	if f.Depth > 0 && !f.Bare {
		words = append(words, "--branch="+string(f.Rev))
	}
	return append(words, "--", f.alias, string(f.staging()))
}

// point puts the HEAD of a clone without files at the goal.
func (u *update) point(ctx context.Context, h host.Host) error {
	if u.style.detaches() {
		return u.do(ctx, h, "", "update-ref", "--no-deref", "HEAD", u.commit)
	}
	if u.switches() {
		if err := u.do(ctx, h, "", "symbolic-ref", "HEAD", "refs/heads/"+string(u.Branch)); err != nil {
			return err
		}
	}
	return u.do(ctx, h, "", "update-ref", "HEAD", u.commit)
}

// moveMembers replaces nothing. HEAD goes last, since it makes a folder pass for a bare repository.
func moveMembers(h host.Host, from, to host.Path) error {
	members, err := h.ReadDir(from)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(members, func(member host.Info) bool { return member.Name == "HEAD" }); at >= 0 {
		members = slices.Concat(members[:at], members[at+1:], members[at:at+1])
	}
	for _, member := range members {
		present, err := host.OrAbsent(h.Lstat(to.Join(member.Name)))
		switch {
		case err == nil && present.Kind == host.Absent:
			err = h.Rename(from.Join(member.Name), to.Join(member.Name))
		case present.Kind == host.Dir && member.Kind == host.Dir:
			err = moveMembers(h, from.Join(member.Name), to.Join(member.Name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// populate makes a clone's first checkout.
func (f *following) populate(ctx context.Context, h host.Host, commit string) error {
	first := checkout{Dir: f.Target, To: commit}
	members, err := h.ReadDir(f.Target)
	switch {
	case err == nil && len(members) == 1:
		err = f.moveFiles(ctx, h, first, f.git, "checkout")
	case err == nil:
		err = f.mend(ctx, h, first)
	}
	if err != nil {
		return err
	}
	if err := f.verify(ctx, h, commit); err != nil || !f.Submodules {
		return err
	}
	return f.updateSubmodules(ctx, h, f.git)
}

// planMending is for a work tree that git cannot tell anything about until it has been repaired.
func (f *following) planMending(c checkout) states.Plan {
	preview := states.Report{
		Comment: fmt.Sprintf("The interrupted checkout in %s would be finished", c.Dir), Changes: value.NewDict().With("resumed", value.Str(c.Dir)),
	}
	return f.plan(preview, func(ctx context.Context, h host.Host) error {
		if err := f.mend(ctx, h, c); err != nil {
			return err
		}
		f.changes.With("resumed", value.Str(c.Dir))
		f.remarks = append(f.remarks, fmt.Sprintf("The interrupted checkout in %s was resumed", c.Dir))
		u := &update{following: f}
		if err := u.survey(ctx, f.env.On(h)); err != nil || f.goal.commit == "" {
			return err
		}
		return u.apply(ctx, h)
	})
}
