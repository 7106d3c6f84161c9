package main

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"gosalt/engine/project"
	"gosalt/engine/report"
	"gosalt/internal/command/explain"
	"gosalt/internal/command/fleet"
	"gosalt/internal/diag/finding"
)

// applyOnFleet is apply --on.
func (a *applyCommand) applyOnFleet(command *cobra.Command, sls []string) error {
	if a.offline || a.os != "" || a.node != "" {
		return usageError{errors.New("--on cannot go with --offline, --os or --node")}
	}
	a.layout.Offline = false
	site, err := a.open(command, len(sls) > 0)
	if err != nil {
		return err
	}
	a.warnUnread(command, site, site.Names(), explain.Question{SLS: sls})
	return a.runOnFleet(command, site, fleet.Request{SLS: sls, Exclude: a.exclude, Drift: a.drift, Follow: a.follow}, "Applying")
}

// runOnFleet takes a word for what the request does.
func (a *applyCommand) runOnFleet(command *cobra.Command, site *project.Project, request fleet.Request, doing string) error {
	request.Test = a.test || a.drift || site.Config.Test
	a.exitCode = a.exitCode || a.drift
	results := a.newFleetReport(command.OutOrStdout())
	watcher := &fleetWatcher{stderr: command.ErrOrStderr(), doing: doing, take: results.add}
	switch {
	case a.drift:
		watcher.doing = ""
	case request.Test:
		watcher.doing = "Previewing"
	}
	ctx := command.Context()
	err := a.fleet.rollOut(ctx, site, request, watcher)
	if err == nil {
		err = results.write(watcher.names)
	}
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case results.failed:
		return exitFailed
	case a.exitCode && results.changed:
		return exitChanged
	}
	return nil
}

// fleetReport is the standard output of apply --on.
type fleetReport struct {
	*applyCommand
	out             io.Writer
	start           time.Time
	summary         fleet.Summary
	drifted         fleet.Drift
	findings        finding.Set
	failed, changed bool
}

func (a *applyCommand) newFleetReport(out io.Writer) *fleetReport {
	summary := fleet.Summary{Text: report.Text{Palette: paletteFor(out), Verbose: a.verbose}}
	return &fleetReport{applyCommand: a, out: out, start: time.Now(), summary: summary}
}

func (r *fleetReport) add(result *fleet.Result) error {
	r.failed = r.failed || result.Status() != fleet.OK
	r.changed = r.changed || result.Changed()
	switch {
	case r.output.chosen == "json":
		return printJSON(r.out, report.JSONLine, result.Data())
	case r.output.chosen == "junit":
		r.findings.Add(result.Node, result.Findings(r.exitCode)...)
	case r.drift:
		r.drifted.Add(result)
	default:
		r.summary.Add(result, "")
	}
	return nil
}

func (r *fleetReport) write(names []string) error {
	switch {
	case r.output.chosen == "json":
		return nil
	case r.output.chosen == "junit":
		return r.findings.Report("gosalt apply", names).Write(r.out, "junit")
	case r.drift:
		return r.drifted.Write(r.out)
	}
	return r.summary.Write(r.out, time.Since(r.start))
}
