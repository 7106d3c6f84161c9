package main

import (
	"context"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/internal/command/fleet"
	"gosalt/internal/minion/master"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules/runner"
)

// callRunner is salt-run.
func (m *masterCall) callRunner(ctx context.Context, site *project.Project, name string, words []string) error {
	if err := runner.Check(name); err != nil {
		return err
	}
	given := pyyaml.SplitArguments(words)
	function, arguments := runner.Invocation(name, given)
	if err := m.chooseOutputter(site.Config.Opts, function, m.stdout); err != nil {
		return err
	}
	nodes := fleet.New(site, m.fleet.options).Orchestra((&stepWatcher{stderr: m.stderr}).follow)
	controller, err := site.Controller(ctx, node.Options{Fleet: nodes, Mine: nodes})
	if err != nil {
		return err
	}
	defer controller.Close()
	answer, retcode, err := controller.Call(ctx, function, arguments)
	tellCommits(site, function, m.stderr)
	if err != nil {
		return err
	}
	retcode = min(retcode, 1)
	m.outputter.Node = master.ID
	switch {
	case !runner.RunsStates(name):
		err = m.show(m.outputter.FormatBare(answer))
	case m.outputter.Name == "highstate":
		err = m.show(m.outputter.Format(answer))
	default:
		data := value.NewDict().With("data", value.NewDict().With(master.ID, answer))
		err = m.show(m.outputter.FormatBare(data.With("outputter", value.Str("highstate")).With("retcode", value.Int(retcode))))
	}
	if err == nil && retcode != 0 {
		return exitFailed
	}
	return err
}
