package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Rename struct {
	Name     file.Name `salt:"name,required" doc:"The new path."`
	Source   file.Name `salt:"source,required" doc:"The path to move. If it is gone, there is nothing to do."`
	Force    bool      `salt:"force" doc:"Replace what is at the new path."`
	Makedirs bool      `salt:"makedirs" doc:"Create missing parent directories."`
}

func (r *Rename) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	view := env.View()
	to, existing, toErr := entryAt(view, r.Name.Expand(view))
	from, source, fromErr := entryAt(view, r.Source.Expand(view))
	var steps file.Steps
	err := cmp.Or(toErr, fromErr)
	switch {
	case err != nil:
	case source.Kind == host.Absent:
		return states.Unchanged("Source file %q has already been moved out of place", from), nil
	case existing.Kind == host.Absent:
		err = planParents(view, &steps, to, r.Makedirs, host.Attrs{}, nil)
		if errors.Is(err, fs.ErrNotExist) {
			err = host.Missing("The target directory %s is not present; create it first, or set makedirs", to.Dir())
		}
	case !r.Force:
		return states.Unchanged("The target file %q exists and will not be overwritten", to), nil
	case existing.Kind == host.Dir || source.Kind == host.Dir || source.ID == existing.ID:
		// A rename replaces only a file with a file, and does nothing between two names of one.
		steps.Remove(to)
	}
	if err = cmp.Or(err, file.CheckApart(view, from, to)); err != nil {
		return states.Plan{}, err
	}
	steps.Add(func(h host.Host) error { return h.Rename(from, to) })
	changes := value.NewDict().With(string(to), value.Str(from))
	preview := states.Report{Comment: fmt.Sprintf("File %q is set to be moved to %q", from, to), Changes: changes}
	if existing.Kind != host.Absent {
		preview.Changes = changes.Copy().With("removed", value.Strings([]host.Path{to}))
	}
	return planSteps(preview, states.Report{Comment: fmt.Sprintf("Moved %q to %q", from, to), Changes: changes}, steps), nil
}
