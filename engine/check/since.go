package check

import (
	"context"

	"gosalt/engine/project"
)

// Since is ValidateProject, less the findings that an older state of the project has too. Findings are matched
// by their Fingerprint. Where the older one is nil or cannot be checked, as when it lacks the node, all are new.
func Since(ctx context.Context, older, current *project.Project, scope Scope) (*Report, error) {
	report, err := ValidateProject(ctx, current, scope)
	if err != nil || older == nil || len(report.Findings) == 0 {
		return report, err
	}
	scope.Progress = nil
	before, err := scope.validate(ctx, older)
	if err != nil {
		return report, ctx.Err()
	}
	return report.Since(before), nil
}
