package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"gosalt/internal/diag/phrase"
	"gosalt/internal/host"
	"gosalt/internal/py/pyyaml"
)

type mineCommand struct {
	projectFlags
	fleet fleetFlags
}

func newMineCommand() *cobra.Command {
	m := &mineCommand{}
	command := &cobra.Command{
		Use:   "mine",
		Short: "Save the nodes' mine and grains, for runs that cannot ask them",
		Long: "Ask every node, or those of --on, for its mine and grains.\n" +
			"Their answers replace the project's mine file.",
		Example: examples("gosalt mine --on 'db*'"),
		Args:    takes(0, 0),
		RunE:    m.run,
	}
	m.registerDirectory(command)
	m.fleet.registerAccess(command.Flags())
	return command
}

// run writes nothing unless every node has answered.
func (m *mineCommand) run(command *cobra.Command, _ []string) error {
	if err := m.fleet.wantAll(); err != nil {
		return usageError{err}
	}
	project, err := m.open(command, false)
	if err != nil {
		return err
	}
	nodes, names, err := m.fleet.choose(command.Context(), project, command.ErrOrStderr())
	if err != nil {
		return err
	}
	data, err := nodes.Mine(command.Context(), names)
	if err != nil {
		return err
	}
	text, err := pyyaml.Dump(data, pyyaml.Options{KeepOrder: true})
	file, pathErr := filepath.Abs(project.Config.MinePath())
	if err = cmp.Or(err, pathErr); err != nil {
		return err
	}
	machine, private := project.ThisMachine(), host.Mode(0o600)
	if err := cmp.Or(machine.PutFile(host.Path(file), host.Bytes(text), host.Attrs{Mode: &private}), machine.Flush()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(command.OutOrStdout(), "Saved the mine of %s to %s\n", phrase.Count(len(names), "node"), project.Config.MinePath())
	return err
}
