package file

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Symlink struct {
	Name   file.Name `salt:"name,required" doc:"Where the link lives."`
	Target string    `salt:"target,required" doc:"What it points to, which need not exist."`
	Displacement
	Makedirs bool `salt:"makedirs" doc:"Create missing parent directories."`
	file.Ownership
	Mode    *host.Mode `salt:"mode" doc:"The permissions of those directories."`
	Atomic  bool       `salt:"atomic" doc:"Replace a file that is in the way. A link is always replaced in one step."`
	Inherit bool       `salt:"inherit_user_and_group" doc:"Leave an existing link the user and group that are not given."`

	_ args.Unsupported `salt:"disallow_copy_and_unlink"`
	_ args.Inert       `salt:"follow_symlinks|win_owner|win_perms|win_deny_perms|win_inheritance"`
}

func (s *Symlink) Owns() []host.Thing { return ownsPath(s.Name) }

func (s *Symlink) LinksTo() host.Path {
	if path.IsAbs(s.Target) {
		return host.Path(path.Clean(s.Target))
	}
	return host.Path(s.Name).Dir().Join(s.Target)
}

func (s *Symlink) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	link, existing, err := entryAt(env.View(), s.Name)
	if err != nil {
		return states.Plan{}, err
	}
	return s.planAt(env.View(), link, existing)
}

func (s *Symlink) planAt(view host.View, link host.Path, existing host.Info) (states.Plan, error) {
	attrs, ownerErr := s.owner(view, existing)
	if existing.Kind == host.Symlink && path.Clean(existing.Target) == path.Clean(s.Target) {
		if ownerErr != nil {
			return states.Plan{}, ownerErr
		}
		return planLinkOwner(view, link, existing, attrs), nil
	}
	var steps file.Steps
	preview := states.Report{Comment: fmt.Sprintf("Symlink %s to %s is set for creation", link, s.Target), Changes: pathChange("new", link)}
	var err error
	switch {
	case existing.Kind == host.Symlink:
		preview = states.Report{Comment: fmt.Sprintf("Link %s target is set to be changed to %s", link, s.Target), Changes: pathChange("change", link)}
	case existing.Kind == host.Absent:
		err = planParents(view, &steps, link, s.Makedirs, attrs, s.Mode)
	case s.BackupName != "":
		err = s.moveAside(view, link, &steps)
	case existing.Kind == host.Dir && s.Force:
		steps.Remove(link)
	case existing.Kind == host.Dir || !s.Force && !s.Atomic:
		err = fmt.Errorf("a %s exists where the symlink %s should be; set force or backupname to replace it", kindName(existing.Kind), link)
	}
	if existing.Kind != host.Absent && existing.Kind != host.Symlink && s.BackupName == "" {
		preview.Comment = fmt.Sprintf("The file or directory %s is set for removal to make way for a new symlink targeting %s", link, s.Target)
	}
	if err = cmp.Or(err, ownerErr); err != nil {
		return states.Blocked(preview, err)
	}
	steps.Add(func(h host.Host) error { return h.PutSymlink(link, s.Target, attrs) })
	done := states.Report{Comment: fmt.Sprintf("Created new symlink %s -> %s", link, s.Target), Changes: pathChange("new", link)}
	return planDisplacing(preview, done, steps), nil
}

func (s *Symlink) owner(view host.View, existing host.Info) (host.Attrs, error) {
	if !s.Inherit || existing.Kind != host.Symlink {
		return fullOwner(view, s.Ownership)
	}
	attrs, err := s.Attrs(view)
	attrs.UID = cmp.Or(attrs.UID, &existing.UID)
	attrs.GID = cmp.Or(attrs.GID, &existing.GID)
	return attrs, err
}

func planLinkOwner(view host.View, link host.Path, existing host.Info, attrs host.Attrs) states.Plan {
	drift, drifted := file.Drift(existing, attrs)
	owner := value.Text(file.UserName(view, *cmp.Or(attrs.UID, &existing.UID))) + ":" + value.Text(file.GroupName(view, *cmp.Or(attrs.GID, &existing.GID)))
	if !drifted {
		return states.Unchanged("Symlink %s is present and owned by %s", link, owner)
	}
	var steps file.Steps
	steps.SetAttrs(link, drift)
	changes := value.NewDict().With("ownership", value.Str(owner))
	return planSteps(
		states.Report{Comment: fmt.Sprintf("The symlink %s is present, but its ownership would be changed to %s", link, owner), Changes: changes},
		states.Report{Comment: fmt.Sprintf("Set ownership of symlink %s to %s", link, owner), Changes: changes},
		steps)
}

// fullOwner fills in what links and copies default to: the running user, and the user's own group.
func fullOwner(view host.View, owner file.Ownership) (host.Attrs, error) {
	attrs, err := owner.Attrs(view)
	if err != nil {
		return attrs, err
	}
	uid, gid := view.Self()
	if attrs.UID != nil && attrs.GID == nil {
		user, err := view.UserByID(*attrs.UID)
		if err == nil {
			gid = user.GID
		} else if !states.Awaited(err) {
			return attrs, err
		}
	}
	attrs.UID = cmp.Or(attrs.UID, &uid)
	attrs.GID = cmp.Or(attrs.GID, &gid)
	return attrs, nil
}

// planParents adds the step that makes a new path's parents, or fails if they are missing for good.
func planParents(view host.View, steps *file.Steps, at host.Path, makedirs bool, attrs host.Attrs, dirMode *host.Mode) error {
	if !makedirs {
		return file.CheckParent(view, at, false)
	}
	steps.Add(func(h host.Host) error { return file.MakeParents(h, at, attrs, dirMode) })
	return nil
}
