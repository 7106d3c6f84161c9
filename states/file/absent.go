package file

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Absent struct {
	Name file.Name `salt:"name,required" doc:"The path to remove. Wildcards are not expanded, and a link is not followed."`
}

func (a *Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	at, existing, err := entryAt(env.View(), a.Name)
	switch {
	case err != nil:
		return states.Plan{}, err
	case at == "/":
		return states.Plan{}, errors.New(`refusing to make "/" absent`)
	case existing.Kind == host.Absent:
		return states.Unchanged("File %s is not present", at), nil
	}
	kind := "File"
	if existing.Kind == host.Dir {
		kind = "Directory"
	}
	var steps file.Steps
	steps.Remove(at)
	changes := pathChange("removed", at)
	return planSteps(
		states.Report{Comment: fmt.Sprintf("%s %s is set for removal", kind, at), Changes: changes},
		states.Report{Comment: fmt.Sprintf("Removed %s %s", strings.ToLower(kind), at), Changes: changes},
		steps), nil
}

func (a *Absent) Removes(thing host.Thing) bool {
	return thing.Kind == host.FileThing && host.Path(path.Clean(string(a.Name))).Holds(host.Path(thing.Name))
}

func (*Absent) Prunes(_ context.Context, _ *minion.Env, thing host.Thing, _ []host.Thing) (*value.Dict, error) {
	return states.Naming(host.FileThing, thing), nil
}
