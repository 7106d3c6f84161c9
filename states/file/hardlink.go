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

type Hardlink struct {
	Name     file.Name `salt:"name,required" doc:"The new name."`
	Target   file.Name `salt:"target,required" doc:"The file that gets it."`
	Force    bool      `salt:"force" doc:"Replace a file that is in the way and has no other name."`
	Makedirs bool      `salt:"makedirs" doc:"Create missing parent directories, owned by user and group."`
	file.Ownership
	DirMode *host.Mode `salt:"dir_mode" doc:"The permissions of those directories."`
}

func (l *Hardlink) Owns() []host.Thing { return ownsPath(l.Name) }

func (l *Hardlink) LinksTo() host.Path { return host.Path(l.Target) }

func (l *Hardlink) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	view := env.View()
	link, existing, linkErr := entryAt(view, l.Name)
	target, original, targetErr := entryAt(view, l.Target)
	attrs, ownerErr := fullOwner(view, l.Ownership)
	var steps file.Steps
	changes := pathChange("new", link)
	err := cmp.Or(linkErr, targetErr, ownerErr)
	switch {
	case err != nil:
	case original.Kind == host.Absent:
		err = host.Missing("Target %s for hard link does not exist", target)
	case original.Kind == host.Dir || existing.Kind == host.Dir:
		err = fmt.Errorf("unable to hard link %s to %s: one is a directory", link, target)
	case existing.Kind == host.Absent:
		err = planParents(view, &steps, link, l.Makedirs, attrs, l.DirMode)
	case existing.ID == original.ID:
		return states.Unchanged("Target of hard link %s is already pointing to %s", link, target), nil
	case existing.Links < 2 && !l.Force:
		err = fmt.Errorf("a file exists where the hard link %s should be; set force to replace it", link)
	case existing.Links < 2:
		changes.With("forced", value.Str("File for hard link was forcibly replaced"))
	}
	if err != nil {
		return states.Plan{}, err
	}
	steps.Add(func(h host.Host) error { return h.PutHardlink(link, target) })
	return planSteps(
		states.Report{Comment: fmt.Sprintf("Hard link %s to %s is set for creation", link, target), Changes: changes},
		states.Report{Comment: fmt.Sprintf("Created new hard link %s -> %s", link, target), Changes: changes},
		steps), nil
}
