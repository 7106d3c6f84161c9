package pkg

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// foresee asks the resolver only for a preview: a real run hears from it anyway, and would pay twice.
func foresee(ctx context.Context, view host.View, transaction host.Transaction, db *host.PackageDB) (host.Forecast, error) {
	if !view.RunMode().IsPreview() || transaction.DownloadOnly || len(transaction.Targets) == 0 {
		return host.Forecast{After: db}, nil
	}
	return view.Forecast(ctx, transaction, db)
}

// withSideEffects adds to a preview what becomes of the packages that the transaction does not name.
func withSideEffects(preview states.Report, transaction host.Transaction, db *host.PackageDB, forecast host.Forecast) states.Report {
	changes := pkg.Differences(db, forecast.After)
	for name := range changes.Names() {
		if !transaction.Names(name) {
			preview.Changes.With(name, changes.Field(name))
		}
	}
	if lost := slices.DeleteFunc(db.Lost(forecast.After), transaction.Names); len(lost) > 0 {
		preview.Comment += "\nThese other packages would be removed: " + listed(lost)
	}
	if forecast.Doubt != nil {
		const warning = "%s cannot work this out yet, so a real run may refuse it, or change other packages too: %v"
		preview.Warnings = append(preview.Warnings, fmt.Sprintf(warning, db.Manager, forecast.Doubt))
	}
	return preview
}
