package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"gosalt/engine/node"
	"gosalt/engine/suite"
	"gosalt/internal/finding"
)

type testCommand struct {
	projectFlags
	output  *choice
	options suite.Options
}

func newTestCommand() *cobra.Command {
	t := &testCommand{}
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run the project's own tests, offline",
		Long:  "Run the tests in the named files and folders or, with none, in tests/**/*" + suite.Suffix + ", each on a simulated node.",
		RunE:  t.run,
	}
	t.register(command)
	t.output = outputFlag(command, finding.Formats()...)
	command.Flags().BoolVar(&t.options.Update, "update", false, "write the snapshots instead of comparing them")
	command.Flags().BoolVar(&t.options.Coverage, "coverage", false, "list the SLS files and template branches that no test reaches")
	return command
}

func (t *testCommand) run(command *cobra.Command, paths []string) error {
	dir := cmp.Or(t.layout.Dir, ".")
	t.layout.Dir = dir
	project, err := t.open(command, false)
	if errors.Is(err, node.ErrNoProject) {
		t.layout.Formulas = []string{dir}
		project, err = t.open(command, false)
	}
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = []string{path.Join(dir, "tests")}
	}
	cases, err := suite.Find(project.Fs, paths)
	if err != nil {
		return err
	}
	if cases, err = suite.OfNodes(project, cases, t.node); err != nil {
		return err
	}
	stdout, stderr := command.OutOrStdout(), command.ErrOrStderr()
	fmt.Fprintf(stderr, "Testing %s\n", project.Origin)
	progress := progressOn(stderr)
	t.options.Progress = func(done, total int) { progress.Show(done, total, "tests") }
	result, err := suite.Run(command.Context(), project, cases, t.options)
	if progress.Close(); err != nil {
		return err
	}
	if t.output.chosen == "text" {
		err = result.WriteText(stdout, bool(paletteFor(stdout)))
	} else {
		err = result.Write(stdout, t.output.chosen)
	}
	if t.options.Coverage {
		fmt.Fprintf(stderr, "The tests reach %d of %d files and branches\n", result.Covered, result.Coverable)
	}
	if err == nil && result.Failed() {
		return exitFailed
	}
	return err
}
