package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

type Directory struct {
	Name file.Name `salt:"name,required" doc:"The directory's path."`
	file.Ownership
	Recurse        Recursion   `salt:"recurse" doc:"What to set inside the directory too: any of user, group and mode, with ignore_files, ignore_dirs or silent."`
	MaxDepth       *int        `salt:"max_depth" doc:"How many levels recurse reaches: 0 is the directory alone, and 1 its own members too."`
	DirMode        *host.Mode  `salt:"dir_mode|mode" doc:"The permissions of directories."`
	FileMode       *host.Mode  `salt:"file_mode" doc:"The permissions that recurse gives files; by default dir_mode."`
	Makedirs       bool        `salt:"makedirs" doc:"Create missing parent directories."`
	Clean          bool        `salt:"clean" doc:"Remove all inside, apart from the paths of the states that this one requires."`
	Exclude        cp.Patterns `salt:"exclude_pat" doc:"The relative paths that clean spares, as globs or, after E@, regular expressions."`
	FollowSymlinks bool        `salt:"follow_symlinks" doc:"If the path is a link, set the attributes of its target. Links inside the directory are never followed."`
	Displacement
	AllowSymlink bool `salt:"allow_symlink" default:"true" doc:"Set to false to refuse a link to a directory."`
	ChildrenOnly bool `salt:"children_only" doc:"Leave the attributes of the directory itself alone."`

	_ args.Inert `salt:"win_owner|win_perms|win_deny_perms|win_inheritance|win_perms_reset"`
}

func (d *Directory) Validate() error {
	if d.MaxDepth != nil && d.Clean {
		return errors.New("cannot specify both max_depth and clean")
	}
	return nil
}

func (d *Directory) Owns() []host.Thing { return ownsPath(d.Name) }

func (d *Directory) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	dir, existing, err := entryAt(env.View(), d.Name)
	if err != nil {
		return states.Plan{}, err
	}
	return d.planAt(env, dir, existing)
}

func (d *Directory) planAt(env *states.Env, dir host.Path, existing host.Info) (states.Plan, error) {
	if existing.Kind == host.Symlink && d.AllowSymlink && !d.Force {
		target, err := host.OrAbsent(env.View().Stat(dir))
		if err != nil {
			return states.Plan{}, err
		}
		if target.Kind == host.Dir {
			return d.planExisting(env, dir, existing, target)
		}
	}
	if existing.Kind == host.Dir {
		return d.planExisting(env, dir, existing, existing)
	}
	return d.planNew(env.View(), dir, existing)
}

func (d *Directory) planNew(view host.View, dir host.Path, existing host.Info) (states.Plan, error) {
	attrs, ownerErr := d.Attrs(view)
	attrs.Mode = d.DirMode
	changes := value.NewDict()
	var steps file.Steps
	var err error
	switch {
	case existing.Kind == host.Absent:
		err = planParents(view, &steps, dir, d.Makedirs, attrs, d.DirMode)
	case d.BackupName != "":
		err = d.moveAside(view, dir, &steps)
	case d.Force:
		steps.Remove(dir)
		changes.With("forced", value.Str(fmt.Sprintf("The %s was forcibly replaced", kindName(existing.Kind))))
	default:
		err = fmt.Errorf("Specified location %s exists and is a %s; set force or backupname to replace it", dir, kindName(existing.Kind)) //nolint:staticcheck // Salt's words
	}
	changes.With(string(dir), value.NewDict().With("directory", value.Str("new")))
	preview := states.Report{Comment: fmt.Sprintf("The directory %s is set to be created", dir), Changes: changes}
	if existing.Kind != host.Absent && d.BackupName != "" {
		preview.Comment = fmt.Sprintf("%s would be backed up and replaced with a new directory", dir)
		preview.Changes = changes.Copy().With("backup", value.Str(fmt.Sprintf("%s would be renamed to %s", dir, d.BackupName)))
		for _, earlier := range steps.Removed() {
			preview.Changes.With("forced", value.Str("Existing file at backup path "+earlier+" would be removed"))
		}
	}
	if err = cmp.Or(err, ownerErr); err != nil {
		return states.Blocked(preview, err)
	}
	steps.Add(func(h host.Host) error { return h.PutDir(dir, attrs) })
	return planDisplacing(preview, states.Report{Comment: fmt.Sprintf("Directory %s created", dir), Changes: changes}, steps), nil
}

// tending gathers the changes to a folder that exists.
type tending struct {
	owner file.Ownership
	steps file.Steps
	// byPath is what a preview reports, and latest the attributes that Salt's real run adds to that.
	byPath, latest *value.Dict
	warnings       []string
	removed        map[host.Path]bool
}

func (t *tending) set(at host.Path, info host.Info, wanted host.Attrs) {
	if drift, drifted := file.Drift(info, wanted); drifted {
		t.steps.SetAttrs(at, drift)
		t.byPath.With(string(at), t.owner.Describe(drift, value.NewDict()))
		t.owner.Describe(drift, t.latest)
	}
}

// planExisting plans a folder, where entry may be a link to it.
func (d *Directory) planExisting(env *states.Env, dir host.Path, entry, folder host.Info) (states.Plan, error) {
	view := env.View()
	attrs, err := d.Attrs(view)
	attrs.Mode = d.DirMode
	top := dir
	if err == nil && entry.Kind == host.Symlink && d.FollowSymlinks {
		entry = folder
		top, err = view.Resolve(dir)
	}
	if err != nil {
		return states.Plan{}, err
	}
	work := &tending{owner: d.Ownership, byPath: value.NewDict(), latest: value.NewDict(), removed: map[host.Path]bool{}}
	if !d.ChildrenOnly {
		work.set(top, entry, attrs)
	}
	if d.Clean {
		err = d.planClean(env, dir, work)
	}
	if err == nil {
		err = d.planInside(view, dir, attrs, work)
	}
	if err != nil {
		return states.Plan{}, err
	}
	return d.report(dir, work), nil
}

func (d *Directory) planClean(env *states.Env, dir host.Path, work *tending) error {
	strays, err := findStrays(env, dir, nil, d.Exclude)
	for _, stray := range strays {
		work.steps.Remove(stray)
		work.removed[stray] = true
		work.byPath.With(string(stray), value.NewDict().With("removed", value.Str("Removed due to clean")))
	}
	if len(strays) > 0 {
		work.latest.With("removed", value.Strings(strays))
	}
	return err
}

func (d *Directory) report(dir host.Path, work *tending) states.Plan {
	if len(work.steps) == 0 {
		plan := states.Unchanged("The directory %s is in the correct state", dir)
		plan.Preview.Warnings = work.warnings
		return plan
	}
	if slices.Contains(d.Recurse, "silent") {
		work.byPath = value.NewDict().With("recursion", value.Str("Changes silenced"))
		if removed := work.steps.Removed(); len(removed) > 0 {
			work.byPath.With("removed", value.Strings(removed))
		}
	}
	changes := work.byPath.Copy()
	value.Update(changes, work.latest, false)
	done := "Directory %s updated"
	if len(work.removed) > 0 {
		done = "Files cleaned from directory %s"
	} else if d.ChildrenOnly {
		done = "Directory %s/* updated"
	}
	return planSteps(
		states.Report{Comment: fmt.Sprintf("The directory %s is set to be changed", dir), Changes: work.byPath, Warnings: work.warnings},
		states.Report{Comment: fmt.Sprintf(done, dir), Changes: changes, Warnings: work.warnings},
		work.steps)
}

func (*Directory) Sharing() states.Sharing { return states.AsFolder }
