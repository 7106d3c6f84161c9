package main

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gosalt/engine/project"
	"gosalt/internal/command/fleet"
	"gosalt/internal/command/status"
	"gosalt/internal/minion/journal"
)

type statusCommand struct {
	projectFlags
	fleet    fleetFlags
	output   *choice
	exitCode bool
}

func newStatusCommand() *cobra.Command {
	s := &statusCommand{}
	command := &cobra.Command{
		Use:   "status",
		Short: "Show the last run of this node, or of those of --on, and who is behind",
		Example: examples(
			"sudo gosalt status",
			"gosalt status --on '*'",
		),
		Args: takes(0, 0),
		RunE: s.run,
	}
	s.registerDirectory(command)
	s.fleet.registerAccess(command.Flags())
	s.output = outputFlag(command, "text", "json", "prometheus")
	command.Flags().BoolVar(&s.exitCode, "exit-code", false, "exit with 3 if a node is behind, or its last run failed")
	return command
}

func (s *statusCommand) run(command *cobra.Command, _ []string) error {
	onFleet, err := s.fleet.wanted()
	if err != nil {
		return usageError{err}
	}
	site, err := s.openWithoutStates(command, onFleet)
	if err != nil {
		return err
	}
	answers, err := s.ask(command.Context(), site, onFleet)
	if err != nil {
		return err
	}
	nodes := make([]status.Node, len(answers))
	for i, answer := range answers {
		nodes[i] = status.Of(answer)
	}
	switch out := command.OutOrStdout(); s.output.chosen {
	case "prometheus":
		// A node that is down is a sample, and must not keep the others from being published.
		return status.WritePrometheus(out, nodes)
	case "json":
		err = status.WriteJSON(out, nodes)
	default:
		err = status.WriteText(out, nodes)
	}
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(nodes, func(node status.Node) bool { return node.Error != "" }):
		return exitFailed
	case s.exitCode && slices.ContainsFunc(nodes, func(node status.Node) bool { return node.Verdict != status.OK }):
		return exitChanged
	}
	return nil
}

func (s *statusCommand) ask(ctx context.Context, site *project.Project, onFleet bool) ([]fleet.Journal, error) {
	if onFleet {
		// A target on grains must not fail for a node that is down: to show that is the point.
		s.fleet.options.SkipUnreachable = true
		nodes, names, err := s.fleet.choose(ctx, site, io.Discard)
		return nodes.Standings(ctx, names), err
	}
	standing, err := journal.Open(site.Config.StateDir()).Standing(site.ThisMachine())
	if err != nil {
		return nil, err
	}
	own := fleet.Journal{Standing: standing, Lag: fleet.LagOf(ctx, site, standing.Has, site.Revision(ctx))}
	if standing.Last != nil {
		own.Node = standing.Last.Node
	}
	if own.Node == "" {
		own.Node, err = site.One(s.layout.Fs, "")
	}
	if err != nil {
		own.Node, _ = os.Hostname()
	}
	return []fleet.Journal{own}, nil
}
