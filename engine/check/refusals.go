package check

import (
	"context"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/diag/finding"
)

// Refuses reports whether validate is sure of a fault for which apply would refuse the subject before any change.
// It runs no state.
func Refuses(ctx context.Context, project *project.Project, subject sim.Subject) (bool, error) {
	v := &validation{project: project, compileOnly: true}
	first, err := v.try(ctx, subject, nil)
	if err != nil {
		return false, err
	}
	defer first.Close()
	if err := first.weighGuesses(ctx); err != nil {
		return false, err
	}
	return first.verdict() == finding.Refused, nil
}
