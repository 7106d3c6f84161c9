// Package step builds the plan of a state whose report is known before it acts.
package step

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

// Action makes a change.
type Action = func(context.Context, host.Host) error

// Plan returns a plan with the comments of a preview and of a real run.
func Plan(pending, done string, changes *value.Dict, act Action) states.Plan {
	return states.Plan{
		Preview: states.Report{Comment: pending, Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := act(ctx, h); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: done, Changes: changes}, nil
		},
	}
}

// Writing is the Action of a change that starts no program.
func Writing(write func(host.Host) error) Action {
	return func(_ context.Context, h host.Host) error { return write(h) }
}

// Change returns changes with one entry.
func Change(key, text string) *value.Dict { return value.NewDict().With(key, value.Str(text)) }

// Warn returns plan with warnings in each of its reports.
func Warn(plan states.Plan, warnings ...string) states.Plan {
	plan.Preview.Warnings = warnings
	if apply := plan.Apply; apply != nil {
		plan.Apply = func(ctx context.Context, h host.Host) (states.Report, error) {
			report, err := apply(ctx, h)
			report.Warnings = warnings
			return report, err
		}
	}
	return plan
}
