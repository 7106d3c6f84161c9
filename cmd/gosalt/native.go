package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/diag"
)

// exitStatus ends a command that has already said why.
type exitStatus int

// The statuses of the native commands.
const (
	exitFailed      exitStatus = 1
	exitUsage       exitStatus = 2
	exitChanged     exitStatus = 3
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gosalt",
		Short: "Apply Salt formulas, with pillar from a reclass model",
		Example: examples(
			"gosalt init --plain site && cd site   # a project to start from",
			"gosalt apply --offline --node web1    # apply it to a simulated node",
			"sudo gosalt apply --test --node web1  # a dry run on this machine",
		),
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageFunc(printUsage)
	root.SetFlagErrorFunc(suggestTest)
	addCommands(root)
	addCompletions(root)
	return root
}

func runNative(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	root, started := newRootCommand(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SetArgs(arguments)
	report := &checkedOutput{out: stdout}
	root.SetOut(report)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if _, said := errors.AsType[exitStatus](err); report.err != nil && (err == nil || said) {
		err = fmt.Errorf("the report is incomplete: %w", report.err)
	}
	status := conclude(ctx, command, err, started)
	if status == exitFailed {
		noteEmptySubmodules(command)
	}
	return int(status)
}

// conclude prints a command's error. started says that cobra had accepted the command line.
func conclude(ctx context.Context, command *cobra.Command, err error, started bool) exitStatus {
	stderr := command.ErrOrStderr()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return status
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage || !started {
		fmt.Fprintf(stderr, "gosalt: %s\nsee '%s --help'\n", report.Printable(err.Error()), command.CommandPath())
		return exitUsage
	}
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "gosalt: interrupted")
		return exitInterrupted
	}
	printFaults(stderr, "", diag.Split(err))
	return exitFailed
}

// helpOf lists a drop-in command line among the native commands.
func helpOf(dropIn func(context.Context, []string, io.Writer, io.Writer) int) func(*cobra.Command, []string) {
	return func(command *cobra.Command, _ []string) {
		dropIn(command.Context(), []string{"--help"}, command.OutOrStdout(), command.ErrOrStderr())
	}
}
