package pkg

import (
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// planMending is for a state whose own packages look right, on a machine where dpkg was killed: their
// triggers or companions may not be done.
func planMending(options pkg.Options) states.Plan {
	const key = "dpkg (transaction)"
	mended := pkg.Change("interrupted", "finished")
	return states.Plan{
		Preview: states.Report{Comment: "An interrupted transaction would be finished", Changes: value.NewDict().With(key, mended)},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			changes, err := pkg.Run(ctx, h, options.Transaction(host.Mend))
			if changes == nil || err != nil && !errors.As(err, new(tool.Failure)) {
				return states.Report{Changes: changes}, err
			}
			report := states.Report{Comment: "An interrupted transaction was finished", Changes: changes.With(key, mended)}
			if err != nil { // a later state may have what that takes, such as the package's file
				report.Warnings = []string{"other packages are still broken: " + err.Error()}
			}
			return report, nil
		},
	}
}
