package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/diag/finding"
	"gosalt/internal/minion/journal"
)

func newHistoryCommand() *cobra.Command {
	var flags projectFlags
	command := &cobra.Command{Use: "history", Short: "Show what recent runs changed on this node", Args: takes(0, 0)}
	flags.registerDirectory(command)
	output := outputFlag(command, "text", "json")
	limit := command.Flags().UintP("number", "n", 10, "show at most this many `runs`")
	command.RunE = func(command *cobra.Command, _ []string) error {
		project, err := flags.open(command, true)
		if err != nil {
			return err
		}
		out := command.OutOrStdout()
		runs, err := journal.Open(project.Config.StateDir()).History(project.ThisMachine(), int(*limit))
		if output.chosen == "json" {
			return errors.Join(err, finding.WriteJSON(out, runs))
		}
		if err == nil || len(runs) > 0 {
			report.Text{Out: out, Palette: paletteFor(out)}.History(runs)
		}
		return err
	}
	return command
}
