package file

import (
	"cmp"
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Copy struct {
	Name     file.Name `salt:"name,required" doc:"The path of the copy."`
	Source   file.Name `salt:"source,required" doc:"The file or directory to copy."`
	Force    bool      `salt:"force" doc:"Replace what is at the path, if it differs."`
	Makedirs bool      `salt:"makedirs" doc:"Create missing parent directories."`
	Preserve bool      `salt:"preserve" doc:"Ignore user, group and mode. A directory's members get the owner of the source."`
	file.Ownership
	Mode    *host.Mode `salt:"mode" doc:"The permissions of the copy; by default the source's."`
	DirMode *host.Mode `salt:"dir_mode" doc:"The permissions of new parent directories; by default mode with search bits."`
	Subdir  bool       `salt:"subdir" doc:"If the path is a directory, put the copy inside it."`
}

func (c *Copy) Owns() []host.Thing { return ownsPath(c.Name) }

func (c *Copy) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	view := env.View()
	from, err := c.Source.On(view)
	if err != nil {
		return states.Plan{}, err
	}
	source, err := view.Stat(from)
	if states.Awaited(err) {
		err = host.Missing("Source file %q is not present", from)
	}
	to, existing, destinationErr := c.destination(view, from)
	if err = cmp.Or(destinationErr, err); err != nil {
		return states.Plan{}, err
	}
	if existing.Kind != host.Absent && !c.Force {
		return states.Unchanged("The target file %q exists and will not be overwritten", to), nil
	}
	steps, err := c.steps(view, file.Mirror{From: from, To: to, Prune: true, KeepTimes: source.Kind == host.Dir}, source, existing)
	if err != nil {
		return states.Plan{}, err
	}
	if len(steps) == 0 {
		return states.Unchanged("The target file %q is identical to %q", to, from), nil
	}
	changes := value.NewDict().With(string(to), value.Str(from))
	return planDisplacing(
		states.Report{Comment: fmt.Sprintf("File %q is set to be copied to %q", from, to), Changes: changes},
		states.Report{Comment: fmt.Sprintf("Copied %q to %q", from, to), Changes: changes},
		steps), nil
}

func (c *Copy) destination(view host.View, from host.Path) (host.Path, host.Info, error) {
	to, existing, err := entryAt(view, c.Name)
	if err != nil || !c.Subdir {
		return to, existing, err
	}
	if target, err := host.OrAbsent(view.Stat(to)); err != nil || target.Kind != host.Dir {
		return to, existing, err
	}
	return entryAt(view, file.Name(to.Join(from.Base())))
}

func (c *Copy) steps(view host.View, mirror file.Mirror, source, existing host.Info) (steps file.Steps, err error) {
	parents := file.AttrsOf(view, source)
	if !c.Preserve {
		if mirror.Owner, err = fullOwner(view, c.Ownership); err != nil {
			return nil, err
		}
		mirror.Mode = c.Mode
		parents = mirror.Owner
		parents.Mode = cmp.Or(c.Mode, &source.Mode)
	} else if source.Kind == host.Dir {
		mirror.Owner = parents
	}
	if existing.Kind == host.Absent {
		if err := planParents(view, &steps, mirror.To, c.Makedirs, parents, c.DirMode); err != nil {
			return nil, err
		}
	}
	plan := mirror.Plan
	if existing.Kind == host.Absent && source.Kind == host.Dir {
		plan = mirror.PlanWhole
	}
	copying, err := plan(view)
	if err != nil {
		return nil, err
	}
	return append(steps, copying...), nil
}
