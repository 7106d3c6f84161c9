package pkg

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

type Held struct {
	pkg.Selection
	Replace bool `salt:"replace" doc:"Release every other package."`
}

func (s Held) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	db, err := env.View().Packages(ctx)
	if err != nil {
		return states.Plan{}, err
	}
	specs, err := s.Specs(db)
	if err != nil {
		return states.Plan{}, err
	}
	names := pkg.Names(specs)
	var release []string
	if s.Replace {
		// One lock of dnf's holds both glibc and glibc.i686.
		lock := func(name string) string {
			bare, _ := host.CutRPMArch(name)
			return bare
		}
		release = slices.DeleteFunc(slices.Sorted(maps.Keys(db.Held)), func(name string) bool {
			return slices.ContainsFunc(names, func(kept string) bool { return lock(kept) == lock(name) })
		})
	}
	return planHolds(holding{pkg.Unsettled(db, names, true), true}, holding{release, false}), nil
}

type Unheld struct {
	pkg.Selection
	All bool `salt:"all" doc:"Release every package."`
}

func (s Unheld) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	db, err := env.View().Packages(ctx)
	if err != nil {
		return states.Plan{}, err
	}
	if s.All {
		return planHolds(holding{slices.Sorted(maps.Keys(db.Held)), false}), nil
	}
	specs, err := s.Specs(db)
	if err != nil {
		return states.Plan{}, err
	}
	return planHolds(holding{pkg.Unsettled(db, pkg.Names(specs), false), false}), nil
}

// holding is packages to hold or to release.
type holding struct {
	names []string
	hold  bool
}

func wouldHold(names []string, hold bool) string {
	if hold {
		return "The following packages would be held: " + listed(names)
	}
	return "The following packages would be unheld: " + listed(names)
}

func planHolds(steps ...holding) states.Plan {
	steps = slices.DeleteFunc(steps, func(step holding) bool { return len(step.names) == 0 })
	if len(steps) == 0 {
		return states.Unchanged("No changes made")
	}
	var lines []string
	changes := value.NewDict()
	for _, step := range steps {
		lines = append(lines, wouldHold(step.names, step.hold))
		for _, name := range step.names {
			changes.With(name, pkg.HoldChange(step.hold))
		}
	}
	return states.Plan{
		Preview: states.Report{Comment: strings.Join(lines, "\n"), Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			report := states.Report{Changes: value.NewDict()}
			for _, step := range steps {
				if err := h.HoldPackages(ctx, step.names, step.hold); err != nil {
					return report, err
				}
				for _, name := range step.names {
					report.Changes.With(name, pkg.HoldResult(name, step.hold))
					report.Comment = strings.TrimSpace(report.Comment + "\n" + pkg.HoldComment(name, step.hold))
				}
			}
			return report, nil
		},
	}
}
