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

Then, in that folder: gosalt validate, gosalt test, gosalt apply --on '*'
`

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init DIR",
		Short: "Write a new project with the Kubernetes formula and model",
		Long:  "Write a new project with the Kubernetes formula, its model and tests, and freshly generated, encrypted secrets. Nothing is overwritten.",
		Args:  takes(1, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := formulas.WriteProject(arguments[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), initAdvice, report.Printable(arguments[0]))
			return err
		},
	}
}
