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

// installation is what one Installed has to do.
type installation struct {
	Installed
	env      *states.Env
	work     pkg.Work
	early    advances
	together joint
	holds    holding
	// lifted names the held packages that the transaction releases for a while. The journal keeps them, since
	// a killed run would lose their holds.
	lifted []string
}

func (j *installation) names() []string {
	return append(pkg.TargetNames(j.work.Targets), j.early.Names...)
}

func holdOf(name string) host.Thing { return host.Thing{Kind: "hold", Name: name} }

func (j *installation) findHolds(db *host.PackageDB) {
	all := append(pkg.TargetNames(j.work.Targets), pkg.Names(j.work.Satisfied)...)
	if j.Hold != nil {
		j.holds = holding{pkg.Unsettled(db, all, *j.Hold), *j.Hold}
		return
	}
	if !j.UpdatesHolds() {
		return
	}
	j.holds.hold = true
	for _, name := range all {
		switch {
		case db.Held[name] && j.work.Names(name):
			j.lifted = append(j.lifted, name)
		case j.env.Journal.Unfinished(j.env.View(), holdOf(name)):
			j.lifted = append(j.lifted, name)
			j.holds.names = append(j.holds.names, name)
		}
	}
}

func (j *installation) plan(ctx context.Context, db *host.PackageDB) (states.Plan, error) {
	view := j.env.View()
	j.work.Later = later(j.env, db, j.work.Transaction)
	j.together = batchOf(j.env).join(ctx, j.env, j.request(), j.work)
	forecast, err := foresee(ctx, view, j.together.Transaction, db)
	if len(j.together.extra) > 0 && (err != nil || forecast.Doubt != nil) { // as a real run would fall back
		j.together = joint{Transaction: j.work.Transaction}
		forecast, err = foresee(ctx, view, j.work.Transaction, db)
	}
	if err != nil {
		return states.Plan{}, err
	}
	return states.Plan{Preview: withSideEffects(j.preview(db), j.together.Transaction, db, forecast), Apply: j.apply}, nil
}

func (j *installation) preview(db *host.PackageDB) states.Report {
	report := states.Report{Changes: value.NewDict(), Warnings: slices.Concat(j.work.Warnings, j.early.Warnings)}
	var lines []string
	for _, name := range j.names() {
		report.Changes.With(name, pkg.Change("", "installed"))
	}
	for _, target := range j.work.Targets {
		if target.Version != "" && !target.Unlisted {
			report.Changes.With(target.Name, pkg.Change(db.Installed[target.Name].Version(), target.Version))
		}
	}
	if len(j.names()) > 0 {
		lines = append(lines, "The following packages would be installed/updated: "+listed(j.names()))
	}
	for _, name := range j.holds.names {
		j.noteHold(report.Changes, name)
	}
	if len(j.holds.names) > 0 {
		lines = append(lines, wouldHold(j.holds.names, j.holds.hold))
	}
	if j.work.Refused != nil {
		lines = append(lines, j.work.Refused.Error())
	}
	report.Comment = strings.Join(lines, "\n")
	return report
}

// noteHold gives the hold of a package that also changes a key of its own.
func (j *installation) noteHold(changes *value.Dict, name string) {
	if changes.Field(name) != nil {
		name += " (hold)"
	}
	changes.With(name, pkg.HoldChange(j.holds.hold))
}

func (j *installation) apply(ctx context.Context, h host.Host) (states.Report, error) {
	for _, name := range j.lifted {
		if err := j.env.Journal.Begin(h, holdOf(name)); err != nil {
			return states.Report{}, err
		}
	}
	report := states.Report{Changes: batchOf(j.env).claim(j.early.Names)}
	err := j.install(ctx, h, report.Changes)
	ctx = context.WithoutCancel(ctx) // a signal leaves no package without its hold
	if err == nil {
		err = j.setHolds(ctx, h, &report)
	}
	return report, errors.Join(err, j.forgetLifted(ctx, h), j.work.Refused)
}

// install runs the transaction, together with the state's siblings if it can, and adds to changes.
func (j *installation) install(ctx context.Context, h host.Host, changes *value.Dict) error {
	if len(j.work.Targets) == 0 {
		return nil
	}
	if err := j.Preseed(ctx, j.env.Env, h); err != nil {
		return err
	}
	if len(j.together.extra) == 0 {
		j.together = batchOf(j.env).joinFollowing(ctx, j.env, h, j.request(), j.work.Transaction)
	}
	j.together.Later = slices.DeleteFunc(slices.Clone(j.work.Later), j.together.Names)
	shared, finished := batchOf(j.env).installTogether(ctx, h, j.env.ID, j.together, j.work.Targets)
	value.Update(changes, shared, false)
	if finished {
		return nil
	}
	own, err := pkg.Run(ctx, h, j.work.Transaction)
	if own != nil {
		value.Update(changes, own, false)
	}
	if err != nil || j.work.DownloadOnly {
		return err
	}
	db, err := h.Packages(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	if lacking := pkg.Lacking(db, j.work.Targets); len(lacking) > 0 {
		return fmt.Errorf("the package manager succeeded, but did not install %s", listed(lacking))
	}
	return nil
}

// setHolds completes the report of packages that are in place.
func (j *installation) setHolds(ctx context.Context, h host.Host, report *states.Report) error {
	if len(j.names()) > 0 {
		report.Comment = "The following packages were installed/updated: " + listed(j.names())
	}
	if len(j.holds.names) == 0 {
		if j.Hold != nil && !*j.Hold {
			report.Comment += "\nNone of them is held."
		}
		return nil
	}
	if err := h.HoldPackages(ctx, j.holds.names, j.holds.hold); err != nil {
		return err
	}
	for _, name := range j.holds.names {
		j.noteHold(report.Changes, name)
		report.Comment = strings.TrimSpace(report.Comment + "\n" + pkg.HoldComment(name, j.holds.hold))
	}
	return nil
}

// forgetLifted tells the journal of the holds that are back.
func (j *installation) forgetLifted(ctx context.Context, h host.Host) error {
	if len(j.lifted) == 0 {
		return nil
	}
	db, err := h.Packages(ctx)
	if err != nil {
		return err
	}
	for _, name := range pkg.Unsettled(db, j.lifted, false) {
		if err := j.env.Journal.Finish(h, holdOf(name)); err != nil {
			return err
		}
	}
	return nil
}
