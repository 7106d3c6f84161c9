package main

import (
	"github.com/spf13/afero"
	"github.com/spf13/cobra"

	"gosalt/internal/command/lsp"
)

func newLSPCommand() *cobra.Command {
	options := lsp.Options{}
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server, for an editor",
		Long: "Serve the Language Server Protocol on standard input and output: findings, values, definitions,\n" +
			"completion and renaming. An editor starts this command, and names the project.\n" +
			"It runs no command and no Python, writes nothing, and reads nothing outside the project.",
		Example: examples(
			"gosalt lsp                # the command to give your editor",
			"gosalt lsp --node 'web*'  # less work in a large model",
		),
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			options.Layout.Fs = afero.NewOsFs()
			return lsp.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Nodes, "node", "", "look only at the nodes that match this `glob`; a rename still looks at all")
	flags.StringArrayVar(&options.Layout.Formulas, "formulas", nil, "a `directory` of formulas, or one checkout (repeatable)")
	flags.StringArrayVar(&options.Layout.Allow, "allow", nil, "a `directory` outside the project that its links and settings may lead to (repeatable)")
	flags.Bool("stdio", true, "has no effect; some editors pass it")
	return command
}
