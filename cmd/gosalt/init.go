package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/formulas"
)

const initAdvice = `Wrote a project to %s, with two clusters: the node single, and ha (ctl01 to ctl03, wrk01 and wrk02).

  nodes/                       give your nodes their addresses; delete the others, and the tests that name them
  classes/cluster/ha/init.yml  the cluster's address, runtime and add-ons
  keys/age.key                 opens the cluster's secrets; git ignores it, so keep a copy

Then, in that directory: gosalt validate, gosalt test, gosalt apply --on '*'
`

const plainAdvice = `Wrote a project to %s, with the node web1.

  nodes/        a file for each node, named as ssh knows it
  classes/      what nodes share: their states, values and secrets
  formulas/     the states
  keys/age.key  opens the secrets; git ignores it, so keep a copy

Then, in that directory: gosalt validate, gosalt test, gosalt apply --test --on '*'
`

func newInitCommand() *cobra.Command {
	var plain bool
	command := &cobra.Command{
		Use:   "init DIR",
		Short: "Write a new project: a plain site, or a Kubernetes cluster",
		Long: "Write a new project with the Kubernetes formula or, with --plain, a small site.\n" +
			"Either has a model, tests, and new encrypted secrets. Nothing is overwritten.",
		Example: examples(
			"gosalt init --plain site  # one web server",
			"gosalt init prod          # a Kubernetes cluster",
		),
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			write, advice := formulas.WriteProject, initAdvice
			if plain {
				write = formulas.WritePlainProject
				advice = plainAdvice
			}
			if err := write(arguments[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), advice, report.Printable(arguments[0]))
			return err
		},
	}
	command.Flags().BoolVar(&plain, "plain", false, "write a small site without Kubernetes")
	return command
}
