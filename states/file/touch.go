package file

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/modules/file"
	"gosalt/states"
)

type Touch struct {
	Name file.Name `salt:"name,required" doc:"The path."`
	file.Times
	Makedirs bool `salt:"makedirs" doc:"Create missing parent directories."`
}

func (t *Touch) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	var place placement
	if err := place.locate(env.View(), t.Name, true); err != nil {
		return states.Plan{}, err
	}
	var steps file.Steps
	preview := states.Report{Comment: fmt.Sprintf("Times set to be updated on file %s", place.name), Changes: pathChange("touched", place.name)}
	comment := fmt.Sprintf("Updated times on %s %s", kindName(place.existing.Kind), place.name)
	if place.existing.Kind == host.Absent {
		preview = states.Report{Comment: fmt.Sprintf("File %s is set to be created", place.name), Changes: pathChange("new", place.name)}
		comment = fmt.Sprintf("Created empty file %s", place.name)
		if err := planParents(env.View(), &steps, place.path, t.Makedirs, host.Attrs{}, nil); err != nil {
			return states.Blocked(preview, err)
		}
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		err := steps.Run(h)
		if err == nil {
			err = t.Touch(ctx, h, place.path)
		}
		if err != nil {
			return states.Report{}, err
		}
		return states.Report{Comment: comment, Changes: preview.Changes}, nil
	}}, nil
}
