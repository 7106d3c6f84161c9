package main

import "github.com/spf13/cobra"

// addCommands lists gosalt's commands, one to a line, under the headings of the help.
func addCommands(root *cobra.Command) {
	addGroup(root, "For operators",
		newApplyCommand(),
		newHistoryCommand(),
		newMineCommand(),
		newNodesCommand(),
		newOrchestrateCommand(),
		newPruneCommand(),
		newStatusCommand(),
		newUndoCommand(),
	)
	addGroup(root, "For authors of models and formulas",
		newDiffCommand(),
		newDocCommand(),
		newExplainCommand(),
		newHeatCommand(),
		newInitCommand(),
		newLSPCommand(),
		newPillarCommand(),
		newRenderCommand(),
		newSecretCommand(),
	)
	addGroup(root, "For CI",
		newFetchCommand(),
		newTestCommand(),
		newValidateCommand(),
	)
	addGroup(root, "For scripts that call Salt, reclass or Ansible",
		&cobra.Command{Use: "call", Short: "Run a function, with salt-call's arguments", Run: helpOf(runCall)},
		newInventoryCommand(),
		&cobra.Command{Use: "reclass", Short: "Resolve an inventory, with reclass's arguments", Run: helpOf(runReclass)},
		&cobra.Command{Use: "salt", Short: "Run a function on nodes, with salt's arguments", Run: helpOf(programSalt.run)},
		&cobra.Command{Use: "salt-run", Short: "Run a runner, with salt-run's arguments", Run: helpOf(programRun.run)},
		&cobra.Command{Use: "salt-ssh", Short: "Run a function on a roster's nodes, with salt-ssh's arguments", Run: helpOf(programSSH.run)},
	)
	addGroup(root, aboutGosalt, newVersionCommand())
	root.SetHelpCommandGroupID(aboutGosalt)
	root.SetCompletionCommandGroupID(aboutGosalt)
}

const aboutGosalt = "For everyone"

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
