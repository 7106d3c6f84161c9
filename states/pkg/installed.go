package pkg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// Installed is pkg.installed.
type Installed struct {
	pkg.Request
	Hold *bool `salt:"hold" doc:"Whether the packages are held at their versions. Left out, that stays as it is."`
}

// Latest is pkg.latest.
type Latest struct{ Installed }

// Validate implements args.Validator, and marks the request as one for the newest versions.
func (l *Latest) Validate() error {
	l.Newest, l.Version = true, pkg.Version{}
	if l.Sources != nil {
		return errors.New("pkg.latest takes no sources; use pkg.installed")
	}
	return nil
}

func (i Installed) Owns() []host.Thing { return things(i.Selection) }

func (i Installed) Announce(view host.View) {
	specs, _ := i.Specs(nil) // Plan reports a bad name
	for _, spec := range specs {
		if i.Newest || spec.Version.Latest {
			view.ExpectOffer(spec.Name)
		}
	}
}

func (i Installed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	work, err := i.Resolve(ctx, env.Env, host.RefreshOnce)
	if err != nil {
		return states.Plan{}, err
	}
	db, err := env.View().Packages(ctx)
	if err != nil {
		return states.Plan{}, err
	}
	done := batchOf(env).doneFor(db, work.Satisfied)
	names := append(pkg.TargetNames(work.Targets), done.Names...)
	var holds []string
	if i.Hold != nil {
		holds = pkg.Unsettled(db, append(pkg.TargetNames(work.Targets), pkg.Names(work.Satisfied)...), *i.Hold)
	}
	if len(names) == 0 && len(holds) == 0 {
		return states.Unchanged("%s%s", i.nothingToDo(work.Satisfied), caveat(work.Outdated)), nil
	}
	return states.Plan{
		Preview: i.preview(names, holds, append(work.Warnings, done.Warnings...)),
		Apply: func(ctx context.Context, h host.Host) (report states.Report, err error) {
			report.Changes = batchOf(env).claim(done.Names)
			if len(work.Targets) > 0 {
				if report.Changes, err = i.install(ctx, env, h, work); err != nil {
					return report, err
				}
			}
			if len(names) > 0 {
				report.Comment = "The following packages were installed/updated: " + listed(names)
			}
			return i.setHolds(ctx, h, holds, report)
		},
	}, nil
}

func (i Installed) nothingToDo(satisfied []pkg.Spec) string {
	switch {
	case len(satisfied) == 0:
		return "No packages to install provided"
	case i.Newest && len(satisfied) == 1:
		return fmt.Sprintf("Package %s is already up-to-date", satisfied[0].Name)
	case i.Newest:
		return fmt.Sprintf("All packages are up-to-date (%s).", listed(pkg.Names(satisfied)))
	case slices.ContainsFunc(satisfied, func(spec pkg.Spec) bool { return !spec.Version.Any() }):
		return "All specified packages are already installed and are at the desired version"
	}
	return "All specified packages are already installed"
}

func (i Installed) preview(names, holds, warnings []string) states.Report {
	report := states.Report{Changes: value.NewDict(), Warnings: warnings}
	for _, name := range holds {
		report.Changes.With(name, pkg.HoldChange(*i.Hold))
	}
	for _, name := range names {
		report.Changes.With(name, pkg.Change("", "installed"))
	}
	var lines []string
	if len(names) > 0 {
		lines = append(lines, "The following packages would be installed/updated: "+listed(names))
	}
	if len(holds) > 0 {
		lines = append(lines, wouldHold(holds, *i.Hold))
	}
	report.Comment = strings.Join(lines, "\n")
	return report
}

// install runs the transaction, together with the state's siblings if it can.
func (i Installed) install(ctx context.Context, env *states.Env, h host.Host, work pkg.Work) (*value.Dict, error) {
	if err := i.Preseed(ctx, env.Env, h); err != nil {
		return nil, err
	}
	changes, finished := batchOf(env).installTogether(ctx, env, h, i, work)
	if finished {
		return changes, nil
	}
	own, err := pkg.Run(ctx, h, work.Transaction)
	if own != nil {
		value.Update(changes, own, false)
	}
	if err != nil || work.DownloadOnly {
		return changes, err
	}
	db, err := h.Packages(ctx)
	if err != nil {
		return changes, err
	}
	if lacking := pkg.Lacking(db, work.Targets); len(lacking) > 0 {
		err = fmt.Errorf("the package manager succeeded, but did not install %s", listed(lacking))
	}
	return changes, err
}

// setHolds adds to report. The hold of a package that has just changed gets a key of its own.
func (i Installed) setHolds(ctx context.Context, h host.Host, names []string, report states.Report) (states.Report, error) {
	if len(names) == 0 {
		return report, nil
	}
	if err := h.HoldPackages(ctx, names, *i.Hold); err != nil {
		return report, err
	}
	for _, name := range names {
		key := name
		if report.Changes.Field(name) != nil {
			key += " (hold)"
		}
		report.Changes.With(key, pkg.HoldChange(*i.Hold))
		report.Comment = strings.TrimSpace(report.Comment + "\n" + pkg.HoldComment(name, *i.Hold))
	}
	return report, nil
}
