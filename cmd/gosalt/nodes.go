package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gosalt/internal/command/fleet"
)

func newNodesCommand() *cobra.Command {
	var flags projectFlags
	var target fleetFlags
	command := &cobra.Command{
		Use:   "nodes",
		Short: "List the model's nodes, or those that --on matches",
		Long:  "List the nodes that a target matches. Nodes are asked only where the target needs their grains.",
		Example: examples(
			"gosalt nodes",
			"gosalt nodes --on 'web* and G@os:Debian'",
		),
		Args: takes(0, 0),
	}
	flags.registerDirectory(command)
	target.registerAccess(command.Flags())
	target.registerSkipping(command.Flags())
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := target.wantAll(); err != nil {
			return usageError{err}
		}
		site, err := flags.openWithoutStates(command, true)
		if err != nil {
			return err
		}
		_, names, err := target.choose(command.Context(), site, command.ErrOrStderr())
		for _, name := range names {
			fmt.Fprintln(command.OutOrStdout(), fleet.Label(name))
		}
		return err
	}
	return command
}
