package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"gosalt/engine/project"
	"gosalt/engine/sim/profile"
	"gosalt/internal/command/explain"
	"gosalt/internal/diag"

	"github.com/spf13/cobra"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/node"
	"gosalt/engine/report"
	"gosalt/modules/cmd"
)

type applyCommand struct {
	// release gives the node's lock back.
	release func()
	projectFlags
	fleet                            fleetFlags
	output                           *choice
	test, offline, exitCode, verbose bool
	follow, drift                    bool
	os                               string
	exclude                          []string
}

func newApplyCommand() *cobra.Command {
	a := &applyCommand{}
	command := &cobra.Command{
		Use:   "apply [SLS...]",
		Short: "Apply states to this node, or to those of --on; --test is a dry run",
		Long: "Apply the named SLS files. With none, run a highstate: the states of the top file, and the\n" +
			"node's applications.",
		Example: examples(
			"sudo gosalt apply --test            # a dry run on this machine",
			"sudo gosalt apply                   # a highstate",
			"sudo gosalt apply nginx.site        # only this SLS",
			"gosalt apply --on 'web*' --batch 1  # other nodes, one at a time",
			"gosalt apply --offline --node web1  # a simulated node",
		),
		SuggestFor: []string{"highstate"},
		Args:       takesSLS,
		RunE:       a.run,
	}
	a.registerOffline(command)
	a.output = outputFlag(command, "text", "json", "junit")
	flags := command.Flags()
	flags.BoolVar(&a.test, "test", false, "dry run: show what would change, and change nothing")
	flags.BoolVar(&a.offline, "offline", false, "run on a simulated node: no root, process or network")
	flags.StringVar(&a.os, "os", "", "the simulated node's `system`: debian (the default), ubuntu, rocky, suse, or a profile of the project")
	flags.BoolVar(&a.exitCode, "exit-code", false, "exit with 3 if something changed or would")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "also list unchanged and blocked states, and show new files whole")
	flags.BoolVar(&a.follow, "follow", false, "show the output of cmd states as it comes, on standard error")
	flags.StringArrayVar(&a.exclude, "exclude", nil, "leave out the SLS files and IDs that a `glob` matches (repeatable)")
	flags.BoolVar(&a.drift, "drift", false, "with --on: --test and --exit-code, as one line a node, without the states of gosalt:drift:exclude")
	a.fleet.register(flags)
	return command
}

func (a *applyCommand) run(command *cobra.Command, sls []string) error {
	switch onFleet, err := a.fleet.wanted(); {
	case err != nil:
		return usageError{err}
	case slices.Contains(a.exclude, ""):
		// An unset variable must not apply what it was to spare.
		return usageError{errors.New("--exclude needs a glob")}
	case onFleet:
		return a.applyOnFleet(command, sls)
	case a.output.chosen == "junit":
		return usageError{errors.New("--output junit needs --on")}
	case a.os != "" && !a.offline:
		// Whoever names a system means a simulated node, and must not change this one.
		return usageError{errors.New("--os needs --offline")}
	}
	start := time.Now()
	outliveReaders()
	a.release = func() {}
	target, job, err := a.prepare(command, sls)
	defer a.release()
	if target != nil {
		defer target.Close()
	}
	work := jobWork(target, job, a.selection(sls).Coverage())
	err = recorded(target, a.finish(command, work, a.newReport(command, start), err))
	if err == nil && a.offline && a.output.chosen == "text" {
		fmt.Fprintln(command.ErrOrStderr(), afterSimulating)
	}
	return err
}

// afterSimulating is needed because the report of a simulated node reads like that of a real one.
const afterSimulating = "This machine is unchanged. Try next: validate checks all nodes; --test is a dry run on a real one."

func (a *applyCommand) selection(sls []string) node.Selection {
	return node.Selection{SLS: sls, Exclude: a.exclude}
}

// open keeps the word error for what fails the run.
func (a *applyCommand) open(command *cobra.Command, allowBuiltin bool) (*project.Project, error) {
	if err := a.projectFlags.prepare(allowBuiltin); err != nil {
		return nil, err
	}
	a.layout.Log = newWarningLogger(command.ErrOrStderr())
	return project.Open(a.layout)
}

// work is what a command does on this node. It may give some of its warnings before it starts.
type work func(ctx context.Context, warn func([]*diag.Error), observer engine.Observer) *engine.Outcome

func jobWork(target *node.Node, job *engine.Job, coverage node.Coverage) work {
	return func(ctx context.Context, warn func([]*diag.Error), observer engine.Observer) *engine.Outcome {
		known := &engine.Outcome{Warnings: append(target.Warnings, job.Warnings()...)}
		warn(known.Masked(target.Secrets()).Warnings)
		return target.Run(ctx, job, coverage, observer)
	}
}

func (a *applyCommand) newReport(command *cobra.Command, start time.Time) *liveReport {
	stdout := command.OutOrStdout()
	return &liveReport{
		start: start,
		text:  report.Text{Out: stdout, Palette: paletteFor(stdout), Verbose: a.verbose}, silent: a.output.chosen == "json",
		show: func(result *engine.Result) *engine.Result { return result },
	}
}

// finish does the work, unless err says why there is none, and reports.
func (a *applyCommand) finish(command *cobra.Command, do work, observer *liveReport, err error) error {
	if _, isUsage := errors.AsType[usageError](err); err != nil && (isUsage || a.output.chosen != "json") {
		return err
	}
	stderr := command.ErrOrStderr()
	outcome := &engine.Outcome{Err: err}
	if err == nil {
		observer.progress = progressOn(stderr)
		ctx := command.Context()
		if a.follow {
			ctx = cmd.WithFollower(ctx, followOn(stderr, observer.progress))
		}
		warn := warnOnce(stderr)
		outcome = do(ctx, warn, observer)
		observer.progress.Close()
		warn(outcome.Warnings)
	}
	if a.output.chosen == "json" {
		err = printJSON(command.OutOrStdout(), report.JSON, report.Data(a.node, a.mode(), outcome))
	} else if len(outcome.Results) > 0 || outcome.Err == nil {
		observer.text.Summary(outcome, a.test, time.Since(observer.start))
	}
	return a.status(outcome, err)
}

// warnOnce leaves out the warnings that it has printed before.
func warnOnce(stderr io.Writer) func([]*diag.Error) {
	printed := map[string]bool{}
	return func(warnings []*diag.Error) {
		fresh := slices.DeleteFunc(slices.Clone(warnings), func(warning *diag.Error) bool { return printed[warning.Error()] })
		for _, warning := range fresh {
			printed[warning.Error()] = true
		}
		printFaults(stderr, "warning: ", fresh)
	}
}

func (a *applyCommand) status(outcome *engine.Outcome, printing error) error {
	switch {
	case outcome.Err != nil:
		return outcome.Err
	case printing != nil:
		return printing
	case outcome.Failed():
		return exitFailed
	case a.exitCode && outcome.Changed():
		return exitChanged
	}
	return nil
}

func (a *applyCommand) mode() string {
	switch {
	case a.offline:
		return "offline"
	case a.test:
		return "test"
	}
	return "apply"
}

// compile takes the lock first, so that the commands of templates overlap no other run.
func (a *applyCommand) compile(ctx context.Context, site *project.Project, target *node.Node, sls []string) (*engine.Job, error) {
	if err := target.Settle(ctx); err != nil {
		return nil, err
	}
	release, err := target.Lock(ctx)
	if err != nil {
		return nil, err
	}
	a.release = release
	job, err := target.JobFor(ctx, a.selection(sls))
	if formula := site.Formula(); len(formula) > 0 && errors.Is(err, node.ErrNoStates) {
		return target.JobFor(ctx, a.selection(formula))
	}
	if site.IsBuiltin && errors.Is(err, high.ErrNoSLS) {
		return nil, errors.Join(err, project.ErrNoProject)
	}
	return job, err
}

// prepare returns a job only if nothing in it is sure to fail.
func (a *applyCommand) prepare(command *cobra.Command, sls []string) (*node.Node, *engine.Job, error) {
	ctx := command.Context()
	a.layout.AllowCheckout = a.offline
	a.layout.Offline = a.offline
	project, err := a.open(command, len(sls) > 0)
	if err != nil {
		return nil, nil, err
	}
	target, err := a.openNode(ctx, project)
	if err != nil {
		return nil, nil, err
	}

	a.warnUnread(command, project, []string{a.node}, explain.Question{SLS: sls, OS: a.os})
	job, err := a.compile(ctx, project, target, sls)
	// The pillar may have made it a preview.
	a.test = target.Host().RunMode().IsPreview()
	fmt.Fprintf(command.ErrOrStderr(), "%s, from %s\n", report.Printable(a.heading()), project.Origin)
	if err == nil {
		err = job.Faults()
	}
	return target, job, target.Secrets().Error(err)
}

func (a *applyCommand) heading() string {
	switch {
	case a.offline:
		return "Simulating " + a.node + " as a fresh " + a.os + " node"
	case a.test:
		return "Previewing " + a.node
	}
	return "Applying " + a.node
}

func (a *applyCommand) openNode(ctx context.Context, project *project.Project) (target *node.Node, err error) {
	if a.node, err = project.One(a.layout.Fs, a.node); err != nil {
		return nil, err
	}
	if !a.offline && !a.test && !project.Config.Test {
		if err := project.CheckIdentity(a.layout.Fs, a.node); err != nil {
			return nil, err
		}
	}
	if !a.offline {
		project.Config.CallFlags = a.callFlags(project)
		target = project.Node(ctx, a.node, project.ThisMachine(), node.Options{})
	} else {
		a.os, err = project.OS(a.os)
		if err == nil {
			target, err = project.Simulate(ctx, a.node, profile.Profile{OS: a.os}, node.Options{})
		}
	}
	if err != nil {
		return nil, blameOS(err)
	}
	if a.test {
		target.Preview()
	}
	attribute(ctx, project, target)
	return target, nil
}

// callFlags returns nil for a run whose sources are more than one folder.
func (a *applyCommand) callFlags(site *project.Project) []string {
	layout := a.layout
	if layout.Inventory != "" || len(layout.Formulas)+len(layout.PillarFiles)+len(a.set) > 0 || site.Fs != layout.Fs {
		return nil
	}
	return projectCallFlags(site.Config.Dir, a.node)
}

// liveReport prints each state as it ends, below which a terminal shows the one that is running.
type liveReport struct {
	text   report.Text
	silent bool
	start  time.Time
	// show returns a result as it is to be printed.
	show     func(*engine.Result) *engine.Result
	progress *report.Progress
	started  int
}

func (l *liveReport) Starting(state string, total int) {
	l.started++
	l.progress.Show(l.started, total, state)
}

func (l *liveReport) Finished(result *engine.Result) {
	if !l.silent && !result.Blocked {
		l.progress.Above(func() { l.text.Result(l.show(result)) })
	}
}
