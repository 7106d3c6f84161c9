package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/engine/report"
	"gosalt/engine/sim"
	"gosalt/engine/sim/profile"
	"gosalt/internal/command/fleet"
	"gosalt/internal/command/orchestrate"
	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// orchestrateCommand is an apply on the controller, whose states can reach the nodes.
type orchestrateCommand struct {
	applyCommand
	pillar string
}

func newOrchestrateCommand() *cobra.Command {
	o := &orchestrateCommand{}
	command := &cobra.Command{
		Use:   "orchestrate SLS...",
		Short: "Run Salt's orchestration files: steps that span nodes",
		Long: "Run the named SLS files on this machine, as salt-run state.orchestrate does.\n" +
			"salt.state, salt.function and salt.runner reach the nodes over SSH.",
		Example: examples(
			"gosalt orchestrate orch.deploy --test                  # a dry run",
			"gosalt orchestrate orch.deploy --pillar 'release: v2'",
		),
		Args: cobra.MatchAll(takes(1, math.MaxInt), takesSLS),
		RunE: o.run,
	}
	o.registerOffline(command)
	o.output = outputFlag(command, "text", "json")
	flags := command.Flags()
	flags.BoolVar(&o.test, "test", false, "dry run: show what each step would change, and change nothing")
	flags.BoolVar(&o.offline, "offline", false, "run on simulated nodes: no root, process or network")
	flags.StringVar(&o.os, "os", "", "the simulated nodes' `system`")
	flags.StringVar(&o.pillar, "pillar", "", "the orchestration's own pillar, as `JSON` or YAML")
	flags.BoolVar(&o.exitCode, "exit-code", false, "exit with 3 if something changed or would")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "list unchanged steps too")
	o.fleet.registerConnection(flags)
	o.fleet.registerChanging(flags)
	return command
}

func (o *orchestrateCommand) check() (*value.Dict, error) {
	switch {
	case o.node != "":
		return nil, errors.New("the steps name their nodes, so leave out --node")
	case o.os != "" && !o.offline:
		return nil, errors.New("--os needs --offline")
	}
	given, err := config.ParseMapping(&diag.Source{Name: "--pillar", Text: o.pillar})
	return given, errors.Join(err, o.fleet.checkLimits())
}

func (o *orchestrateCommand) run(command *cobra.Command, sls []string) error {
	given, err := o.check()
	if err != nil {
		return usageError{err}
	}
	start := time.Now()
	outliveReaders()
	o.layout.AllowCheckout = o.offline
	o.layout.Offline = o.offline
	site, err := o.open(command, true)
	if err != nil {
		return err
	}
	watcher := &stepWatcher{stderr: command.ErrOrStderr()}
	controller, err := o.controller(command.Context(), site, given, watcher)
	if err != nil {
		return err
	}
	defer controller.Close()
	o.release = func() {}
	job, err := o.compile(command.Context(), site, controller, sls)
	defer o.release()
	o.test = controller.Host().RunMode().IsPreview()
	o.node = controller.Env.Config.ID
	fmt.Fprintf(command.ErrOrStderr(), "%s, from %s\n", o.heading(), site.Origin)
	if err == nil {
		err = job.Faults()
	}
	observer := o.newReport(command, start)
	observer.show = orchestrate.Condense
	watcher.report = observer
	watcher.secrets = controller.Secrets().ForText()
	return o.finish(command, jobWork(controller, job, node.SomeStates), observer, controller.Secrets().Error(err))
}

func (o *orchestrateCommand) heading() string {
	switch {
	case o.offline:
		return "Orchestrating simulated nodes"
	case o.test:
		return "Previewing the orchestration"
	}
	return "Orchestrating"
}

// controller returns it with its pillar.
func (o *orchestrateCommand) controller(ctx context.Context, site *project.Project, given *value.Dict, watcher *stepWatcher) (*node.Node, error) {
	if o.offline {
		simulated, err := sim.Start(ctx, site, sim.Subject{Orchestrates: true, Pillar: given, Profile: profile.Profile{OS: o.os}})
		if err != nil {
			return nil, blameOS(err)
		}
		if o.test {
			simulated.Preview()
		}
		return simulated.Node, nil
	}
	o.fleet.progress = watcher.progress
	nodes := fleet.New(site, o.fleet.options).Orchestra(watcher.follow)
	controller, err := site.Controller(ctx, node.Options{Fleet: nodes, Mine: nodes})
	if err != nil {
		return nil, err
	}
	if o.test {
		controller.Preview()
	}
	controller.PreviewIfTold()
	if err := controller.LoadPillar(ctx, given); err != nil {
		return nil, controller.Secrets().Error(err)
	}
	return controller, nil
}

// stepWatcher tells of each node as it ends. Steps may run in parallel.
type stepWatcher struct {
	stderr io.Writer
	// report is nil while the templates render.
	report *liveReport
	// secrets are the controller's, and those of the nodes so far. It is nil if they are to be shown.
	secrets *secret.Set
	mutex   sync.Mutex
}

func (w *stepWatcher) progress() *report.Progress {
	if w.report == nil {
		return nil
	}
	return w.report.progress
}

func (w *stepWatcher) follow(names []string) fleet.Observer {
	return &step{stepWatcher: w, total: len(names)}
}

type step struct {
	*stepWatcher
	done, total int
}

func (*step) Stage(float64, []string) {}

func (*step) Output(string, string, string) {}

func (s *step) Progress(name, what string) { s.progress().Working(fleet.Label(name), what) }

func (s *step) Finished(result *fleet.Result) {
	s.progress().Done(fleet.Label(result.Node))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.done++
	if s.report == nil || result.Status() == fleet.NotStarted {
		return
	}
	texts := s.reasons(result)
	heading := fmt.Sprintf("[%d/%d] %s: %s", s.done, s.total, fleet.Label(result.Node), result.Status())
	if len(texts) == 0 {
		s.report.progress.Above(func() { fmt.Fprintln(s.stderr, heading) })
	} else {
		s.report.progress.Above(func() { fmt.Fprint(s.stderr, fleet.Section(heading, texts...)) })
	}
}

// reasons masks here, since a function's answer comes from its node as it is.
func (w *stepWatcher) reasons(result *fleet.Result) []string {
	answer := result.AsAnswer()
	texts := result.Diagnostics()
	if result.Err == nil && result.Retcode != 0 {
		texts = append(texts, answer.Reason())
	}
	if w.secrets != nil {
		for _, text := range answer.Secrets {
			w.secrets.Add(text)
		}
	}
	for i, text := range texts {
		texts[i] = report.Printable(w.secrets.Text(text))
	}
	return texts
}
