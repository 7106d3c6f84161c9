package file

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Pruned struct {
	Name file.Name `salt:"name,required" doc:"The directory to remove if it is empty."`
	file.Pruning
	IgnoreErrors bool `salt:"ignore_errors" doc:"Recurse, and succeed even if some directories are not empty."`
}

func (p Pruned) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	dir, existing, err := entryAt(env.View(), p.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if existing.Kind != host.Dir {
		return states.Unchanged("Directory %s is not present", dir), nil
	}
	p.Recurse = p.Recurse || p.IgnoreErrors
	found, err := p.Find(env.View(), dir, existing)
	switch {
	case err != nil:
		return states.Plan{}, err
	case len(found.Occupied) > 0 && !p.IgnoreErrors:
		return states.Plan{}, fmt.Errorf("Failed to remove directory %s: %w", found.Occupied[0], file.ErrOccupied) //nolint:staticcheck // Salt's words
	case len(found.Empty) == 0:
		return states.Unchanged("Nothing to remove from directory %s", dir), nil
	}
	done := states.Report{Comment: fmt.Sprintf("Removed directory %s", dir), Changes: pathChange("deleted", dir)}
	if p.Recurse {
		done.Comment = fmt.Sprintf("Recursively removed empty directories under %s", dir)
		done.Changes.With("deleted", value.Strings(slices.Sorted(slices.Values(found.Empty))))
	}
	var steps file.Steps
	steps.Add(found.Remove)
	return planSteps(states.Report{Comment: fmt.Sprintf("Directory %s is set for removal", dir), Changes: done.Changes}, done, steps), nil
}
