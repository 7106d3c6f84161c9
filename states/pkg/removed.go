package pkg

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// Removed is pkg.removed.
type Removed struct{ pkg.Remove }

func (r Removed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return planRemoval(ctx, env, r.Remove, host.Remove, "removed")
}

// Purged is pkg.purged.
type Purged struct{ pkg.Remove }

func (p Purged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return planRemoval(ctx, env, p.Remove, host.Purge, "purged")
}

func planRemoval(ctx context.Context, env *states.Env, remove pkg.Remove, action host.PackageAction, done string) (states.Plan, error) {
	transaction, err := remove.Removal(ctx, env.View(), action)
	if err != nil {
		return states.Plan{}, err
	}
	names, changes := pkg.TargetNames(transaction.Targets), value.NewDict()
	if len(names) == 0 {
		return states.Unchanged("All specified packages are already absent"), nil
	}
	for _, name := range names {
		changes.With(name, pkg.Change("", done))
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("The following packages will be %s: %s.", done, listed(names)), Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (report states.Report, err error) {
			if report.Changes, err = pkg.Run(ctx, h, transaction); err != nil {
				return report, err
			}
			left, err := remove.Removal(ctx, h, action)
			if err == nil && len(left.Targets) > 0 {
				return report, fmt.Errorf("these packages were not %s: %s", done, listed(pkg.TargetNames(left.Targets)))
			}
			report.Comment = fmt.Sprintf("All targeted packages were %s.", done)
			return report, err
		},
	}, nil
}

func (r Removed) Removes(thing host.Thing) bool { return slices.Contains(things(r.Selection), thing) }

func (p Purged) Removes(thing host.Thing) bool { return slices.Contains(things(p.Selection), thing) }
