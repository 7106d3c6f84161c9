package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/afero"
	"github.com/spf13/cobra"

	"gosalt/engine/project"
	"gosalt/internal/command/test"
	"gosalt/internal/diag/finding"
)

type testCommand struct {
	projectFlags
	output  *choice
	options test.Options
}

func newTestCommand() *cobra.Command {
	t := &testCommand{}
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run the project's own tests, offline",
		Long: "Run the tests in the named files and directories or, with none, in tests/**/*" + test.Suffix + ".\n" +
			"Each test gets a fresh simulated node.",
		Example: examples(
			"gosalt test",
			"gosalt test tests/web.test.yml --coverage",
		),
		RunE: t.run,
	}
	t.registerOffline(command)
	t.output = outputFlag(command, finding.Formats()...)
	command.Flags().BoolVar(&t.options.Update, "update", false, "write the snapshots instead of comparing them")
	command.Flags().BoolVar(&t.options.Coverage, "coverage", false, "list the SLS files and template branches that no test reaches")
	return command
}

func (t *testCommand) run(command *cobra.Command, paths []string) error {
	t.layout.Dir = cmp.Or(t.layout.Dir, ".")
	t.layout.AllowCheckout = true
	t.layout.NoKeys = true // a test must give one result, whoever runs it
	t.quiet = true
	for _, named := range paths {
		if isFolder, _ := afero.IsDir(afero.NewOsFs(), named); !isFolder {
			named = path.Dir(named) // its snapshots and pillar files lie beside it
		}
		t.layout.Allow = append(t.layout.Allow, named)
	}
	opened, err := t.open(command, false)
	if errors.Is(err, project.ErrNoProject) {
		// Its tests are all that marks a plain folder of states as something to work on.
		t.layout.Formulas = []string{t.layout.Dir}
		opened, err = t.open(command, false)
	}
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = []string{path.Join(t.layout.Dir, "tests")}
	}
	cases, err := test.Find(opened.Fs, paths)
	if err != nil {
		return err
	}
	if cases, err = test.OfNodes(opened, cases, t.node); err != nil {
		return err
	}
	progress, stop := startChecking(command, "Testing", opened)
	t.options.Progress = progress
	result, err := test.Run(command.Context(), opened, cases, t.options)
	stop()
	if err != nil {
		return err
	}
	if t.options.Coverage {
		defer fmt.Fprintf(command.ErrOrStderr(), "The tests reach %d of %d files and branches\n", result.Covered, result.Coverable)
	}
	return printFindings(command, t.output, result.Report, false)
}
