package pkg

import (
	"context"
	"maps"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// Uptodate is pkg.uptodate.
type Uptodate struct {
	Name string `salt:"name" doc:"Not used."`
	pkg.Upgrade
}

func (u Uptodate) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	transaction, err := u.Upgrading(host.RefreshNever)
	if err != nil {
		return states.Plan{}, err
	}
	upgrades, err := env.View().Upgrades(ctx, transaction)
	if err != nil {
		return states.Plan{}, err
	}
	transaction.Refresh = host.RefreshNever
	if len(upgrades) == 0 {
		lists, err := env.View().Offers(ctx, nil, transaction.Repositories)
		return states.Unchanged("System is already up-to-date%s", caveat(lists.Certainty == host.ListsOutdated)), err
	}
	db, err := env.View().Packages(ctx)
	if err != nil {
		return states.Plan{}, err
	}
	expected := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(upgrades)) {
		expected.With(name, pkg.Change(db.Installed[name].Version(), upgrades[name]))
	}
	return states.Plan{
		Preview: states.Report{Comment: "System update will be performed", Changes: expected},
		Apply: func(ctx context.Context, h host.Host) (report states.Report, err error) {
			if report.Changes, err = pkg.Run(ctx, h, transaction); err == nil {
				report.Comment = "Upgrade ran successfully"
			}
			return report, err
		},
	}, nil
}
