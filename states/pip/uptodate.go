package pip

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/pip"
	"gosalt/states"
)

type UpToDate struct {
	Name string `salt:"name" doc:"Not used."`
	pip.Environment
	pip.Sources
}

func (u *UpToDate) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	upgrades, err := u.Upgrades(ctx, env.View(), u.Sources)
	if err != nil {
		return states.Plan{}, err
	}
	const current = "System is already up-to-date."
	if len(upgrades) == 0 {
		return states.Unchanged(current), nil
	}
	before, err := u.Installed(ctx, env.Env, env.View())
	if err != nil {
		return states.Plan{}, err
	}
	installation := pip.Installation{Selection: pip.Selection{Environment: u.Environment}, Sources: u.Sources, Upgrade: true}
	change := func(old, now string) value.Value {
		return modules.OldAndNew(value.Str(old), value.Str(now))
	}
	preview := states.Report{Comment: "System update will be performed", Changes: value.NewDict()}
	for _, upgrade := range upgrades {
		installation.Packages = append(installation.Packages, pip.Requirement(upgrade.Name))
		preview.Changes.With(upgrade.Name, change(upgrade.Version, upgrade.Latest))
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		written, err := pip.Attempt{Installation: installation, Env: env.Env, Journal: env.Journal}.Install(ctx, h, before)
		report := states.Report{Changes: value.NewDict()}
		for _, now := range written {
			old, _ := before.Find(now.Name)
			report.Changes.With(now.Name, change(old.Version, now.Version))
		}
		if err == nil && len(written) > 0 {
			report.Comment = "Upgrade successful."
		} else if err == nil {
			report.Comment = current
		}
		return report, err
	}}, nil
}
