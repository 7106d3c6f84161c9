package main

import "github.com/spf13/cobra"

// nativeCommands lists gosalt's own commands, one to a line.
func nativeCommands() []*cobra.Command {
	return []*cobra.Command{
		newApplyCommand(),
		newUndoCommand(),
		newPruneCommand(),
		newOrchestrateCommand(),
		newPillarCommand(),
		newExplainCommand(),
		newRenderCommand(),
		newDiffCommand(),
		newInventoryCommand(),
		newDocCommand(),
		newHeatCommand(),
		newHistoryCommand(),
		newStatusCommand(),
		newNodesCommand(),
		newMineCommand(),
		newFetchCommand(),
		newSecretCommand(),
		newInitCommand(),
		newValidateCommand(),
		newTestCommand(),
		newLSPCommand(),
		newVersionCommand(),
	}
}
