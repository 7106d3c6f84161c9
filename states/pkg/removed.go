package pkg

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

type Removed struct{ pkg.Remove }

func (r Removed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return planRemoval(ctx, env, r.Remove, host.Remove, "removed")
}

type Purged struct{ pkg.Remove }

func (p Purged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return planRemoval(ctx, env, p.Remove, host.Purge, "purged")
}

func planRemoval(ctx context.Context, env *states.Env, remove pkg.Remove, action host.PackageAction, done string) (states.Plan, error) {
	transaction, err := remove.Removal(ctx, env.View(), action)
	if err != nil {
		return states.Plan{}, err
	}
	db, err := env.View().Packages(ctx)
	if err != nil {
		return states.Plan{}, err
	}
	names := pkg.TargetNames(transaction.Targets)
	switch {
	case len(names) == 0 && db.Interrupted:
		return planMending(remove.Options), nil
	case len(names) == 0:
		return states.Unchanged("All specified packages are already absent"), nil
	}
	preview := states.Report{Comment: fmt.Sprintf("The following packages will be %s: %s.", done, listed(names)), Changes: value.NewDict()}
	for _, name := range names {
		preview.Changes.With(name, pkg.Change("", done))
	}
	forecast, err := foresee(ctx, env.View(), transaction, db)
	if err != nil {
		return states.Plan{}, err
	}
	apply := func(ctx context.Context, h host.Host) (states.Report, error) {
		changes, err := pkg.Run(ctx, h, transaction)
		if err != nil {
			return states.Report{Changes: changes}, err
		}
		left, err := remove.Removal(context.WithoutCancel(ctx), h, action)
		if err != nil {
			return states.Report{Changes: changes}, err
		}
		if len(left.Targets) > 0 {
			return states.Report{Changes: changes}, fmt.Errorf("these packages were not %s: %s", done, listed(pkg.TargetNames(left.Targets)))
		}
		return states.Report{Comment: fmt.Sprintf("All targeted packages were %s.", done), Changes: changes}, nil
	}
	return states.Plan{Preview: withSideEffects(preview, transaction, db, forecast), Apply: apply}, nil
}

func (r Removed) Removes(thing host.Thing) bool { return slices.Contains(things(r.Selection), thing) }

func (p Purged) Removes(thing host.Thing) bool { return slices.Contains(things(p.Selection), thing) }

// Prunes refuses to take along a package that is not left behind too.
func (Removed) Prunes(ctx context.Context, env *minion.Env, thing host.Thing, doomed []host.Thing) (*value.Dict, error) {
	if thing.Kind != host.PackageThing {
		return nil, nil
	}
	db, err := env.View().Packages(ctx)
	if err != nil {
		return nil, err
	}
	name := db.Normalize(thing.Name)
	removal := host.Transaction{Action: host.Remove, Targets: []host.PackageTarget{{Name: name, Version: db.Installed[name].Version()}}}
	forecast, err := env.View().Forecast(ctx, removal, db)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(db.Lost(forecast.After), func(lost string) bool {
		return lost == name || slices.Contains(doomed, host.Thing{Kind: host.PackageThing, Name: lost})
	})
	if len(others) > 0 {
		return nil, fmt.Errorf("it is needed by %s", listed(others))
	}
	return states.Naming(host.PackageThing, thing), nil
}
