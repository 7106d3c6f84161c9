package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"gosalt/engine/project"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gosalt/engine/report"
	"gosalt/internal/command/explain"
	"gosalt/internal/command/fleet"
	"gosalt/internal/diag/finding"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/minion/master"
)

// fleetFlags are the flags that choose other nodes, and say how to go through them.
type fleetFlags struct {
	set         *pflag.FlagSet
	on          string
	options     fleet.Options
	batch       master.Batch
	maxFailures int
}

func (f *fleetFlags) registerAccess(flags *pflag.FlagSet) {
	flags.StringVar(&f.on, "on", "", "work on the nodes that a `target` matches, over OpenSSH")
	f.registerConnection(flags)
}

func (f *fleetFlags) registerConnection(flags *pflag.FlagSet) {
	f.set = flags
	f.options.LogLevel = levelWarning
	flags.StringVar(&f.options.SSHConfig, "ssh-config", "", "ssh's configuration `file`")
	flags.IntVar(&f.options.Parallel, "parallel", fleet.DefaultParallel, "work on at most this many `nodes` at once")
	flags.DurationVar(&f.options.TimeLimit, "time-limit", 0, "stop a node that takes longer, such as 10m")
	flags.DurationVar(&f.options.SilenceLimit, "silence-limit", fleet.DefaultSilenceLimit, "give up on a node that is silent for this long")
}

func (f *fleetFlags) register(flags *pflag.FlagSet) {
	f.registerAccess(flags)
	flags.Var(&f.batch, "batch", "work on only this many nodes of a stage at once")
	flags.IntVar(&f.maxFailures, "max-failures", 0, "start no more nodes once more than this `number` have failed (default: end with the first stage that has a failure)")
}

// wanted reports whether the command is for other nodes. An empty --on, as from an unset variable, must
// not mean this machine.
func (f *fleetFlags) wanted() (bool, error) {
	if f.set.Changed("on") && f.on == "" {
		return false, errors.New("--on needs a target")
	}
	if err := f.checkLimits(); err != nil {
		return false, err
	}
	for _, name := range []string{"ssh-config", "parallel", "time-limit", "silence-limit", "batch", "max-failures"} {
		if f.on == "" && f.set.Changed(name) {
			return false, fmt.Errorf("--%s needs --on", name)
		}
	}
	return f.on != "", nil
}

func (f *fleetFlags) checkLimits() error {
	if f.options.Parallel < 1 || f.maxFailures < 0 || f.options.TimeLimit < 0 || f.options.SilenceLimit < time.Second {
		return errors.New("--parallel must be at least 1, --silence-limit at least 1s, and --max-failures and --time-limit not negative")
	}
	return nil
}

// rollOut does a request on the targeted nodes.
func (f *fleetFlags) rollOut(ctx context.Context, project *project.Project, request fleet.Request, watcher *fleetWatcher) error {
	nodes := fleet.New(project, f.options)
	names, err := nodes.Select(ctx, f.on)
	if err != nil {
		return err
	}
	watcher.names = names
	rollout := fleet.Rollout{Request: request, Batch: f.batch, Observer: watcher}
	if f.set.Changed("max-failures") {
		rollout.MaxFailures = &f.maxFailures
	}
	if watcher.doing != "" {
		fmt.Fprintf(watcher.stderr, "%s %s, from %s\n", watcher.doing, phrase.Count(len(names), "node"), project.Origin)
	}
	outliveReaders()
	watcher.progress = progressOn(watcher.stderr)
	defer watcher.progress.Close()
	defer context.AfterFunc(ctx, func() {
		watcher.say("Stopping: each node ends the state at hand. Interrupt again to leave without their reports.")
	})()
	err = nodes.Run(ctx, names, rollout)
	return cmp.Or(err, watcher.err)
}

// fleetWatcher tells of the progress on standard error.
type fleetWatcher struct {
	stderr io.Writer
	// doing starts the first line. Without it, stages and ends are not told either.
	doing string
	take  func(*fleet.Result) error

	progress *report.Progress
	names    []string
	done     int
	err      error
}

func (w *fleetWatcher) say(format string, operands ...any) {
	w.progress.Above(func() { fmt.Fprintf(w.stderr, format+"\n", operands...) })
}

func (w *fleetWatcher) Stage(stage float64, nodes []string) {
	if w.doing != "" && len(nodes) < len(w.names) {
		w.say("Stage %g: %s", stage, phrase.Count(len(nodes), "node"))
	}
	w.progress.Show(w.done, len(w.names), "connecting")
}

func (w *fleetWatcher) Progress(name, state string, number, total int) {
	w.progress.Show(w.done, len(w.names), fmt.Sprintf("%s %d/%d %s", fleet.Label(name), number, total, state))
}

func (w *fleetWatcher) Finished(result *fleet.Result) {
	w.done++
	// A terminal has its line of progress, and needs only bad news early.
	if status := result.Status(); w.doing != "" && status != fleet.NotStarted && (w.progress == nil || status != fleet.OK) {
		w.say("[%d/%d] %s: %s", w.done, len(w.names), fleet.Label(result.Node), new(fleet.Summary).Verdict(result))
	}
	w.progress.Above(func() {
		if err := w.take(result); w.err == nil {
			w.err = err
		}
	})
}

// runOnFleet is apply --on.
func (a *applyCommand) runOnFleet(command *cobra.Command, sls []string) error {
	if a.offline || a.os != "" || a.node != "" {
		return usageError{errors.New("--on cannot go with --offline, --os or --node")}
	}
	ctx, stdout, start := command.Context(), command.OutOrStdout(), time.Now()
	a.layout.Offline = false
	project, err := a.open(command, len(sls) > 0)
	if err != nil {
		return err
	}
	a.warnUnread(command, project, project.Names(), explain.Question{SLS: sls})
	request := fleet.Request{SLS: sls, Test: a.test || project.Config.Test}
	watcher := &fleetWatcher{stderr: command.ErrOrStderr(), doing: "Applying"}
	if request.Test {
		watcher.doing = "Previewing"
	}
	summary := fleet.Summary{Text: report.Text{Palette: paletteFor(stdout), Verbose: a.verbose}}
	var findings finding.Set
	var failed, changed bool
	watcher.take = func(result *fleet.Result) error {
		failed, changed = failed || result.Status() != fleet.OK, changed || result.Changed()
		switch a.output.chosen {
		case "json":
			return printJSON(stdout, report.JSONLine, result.Data())
		case "junit":
			findings.Add(result.Node, result.Findings()...)
		default:
			summary.Add(result, "")
		}
		return nil
	}
	if err = a.fleet.rollOut(ctx, project, request, watcher); err == nil && a.output.chosen == "junit" {
		err = findings.Report("gosalt apply", watcher.names).Write(stdout, "junit")
	} else if err == nil && a.output.chosen == "text" {
		err = summary.Write(stdout, time.Since(start))
	}
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case failed:
		return exitFailed
	case a.exitCode && changed:
		return exitChanged
	}
	return nil
}
