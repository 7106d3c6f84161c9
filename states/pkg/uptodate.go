package pkg

import (
	"context"

	"gosalt/internal/host"
	"gosalt/modules/pkg"
	"gosalt/states"
)

type Uptodate struct {
	Name string `salt:"name" doc:"Not used."`
	pkg.Upgrade
}

func (u Uptodate) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	transaction, err := u.Upgrading(host.RefreshNever)
	if err != nil {
		return states.Plan{}, err
	}
	db, err := env.View().Packages(ctx)
	if err != nil {
		return states.Plan{}, err
	}
	forecast, err := env.View().Forecast(ctx, transaction, db)
	if err != nil {
		return states.Plan{}, err
	}
	transaction.Refresh = host.RefreshNever
	changes := pkg.Differences(db, forecast.After)
	if changes.Len() == 0 && forecast.Doubt == nil {
		return u.nothingNewer(ctx, env.View(), db)
	}
	apply := func(ctx context.Context, h host.Host) (states.Report, error) {
		changes, err := pkg.Run(ctx, h, transaction)
		if err != nil {
			return states.Report{Changes: changes}, err
		}
		return states.Report{Comment: "Upgrade ran successfully", Changes: changes}, nil
	}
	preview := states.Report{Comment: "System update will be performed", Changes: changes}
	return states.Plan{Preview: withSideEffects(preview, transaction, db, forecast), Apply: apply}, nil
}

func (u Uptodate) nothingNewer(ctx context.Context, view host.View, db *host.PackageDB) (states.Plan, error) {
	if db.Interrupted {
		return planMending(u.Options), nil
	}
	lists, err := view.Offers(ctx, nil, u.Transaction(host.Upgrade).Repositories)
	if err != nil {
		return states.Plan{}, err
	}
	return states.Unchanged("System is already up-to-date%s", caveat(lists.Certainty == host.ListsOutdated)), nil
}
