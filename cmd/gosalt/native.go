package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/afero"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gosalt/engine/node"
	"gosalt/engine/report"
	"gosalt/internal/diag"
	"gosalt/internal/pyyaml"
	"gosalt/internal/value"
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
		Use:           "gosalt",
		Short:         "Apply Salt formulas, with pillar from a reclass model",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(nativeCommands()...)
	root.AddCommand(
		&cobra.Command{Use: "call", Short: "Run a function, with salt-call's arguments", Run: helpOf(runCall)},
		&cobra.Command{Use: "reclass", Short: "Resolve an inventory, with reclass's arguments", Run: helpOf(runReclass)},
	)
	addCompletions(root)
	return root
}

func runNative(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	root, started := newRootCommand(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SetArgs(arguments)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage || !started {
		fmt.Fprintf(stderr, "gosalt: %s\nsee '%s --help'\n", report.Printable(err.Error()), command.CommandPath())
		return int(exitUsage)
	}
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "gosalt: interrupted")
		return int(exitInterrupted)
	}
	printFaults(stderr, "", diag.Split(err))
	return int(exitFailed)
}

// helpOf lists a drop-in command line among the native commands.
func helpOf(dropIn func(context.Context, []string, io.Writer, io.Writer) int) func(*cobra.Command, []string) {
	return func(command *cobra.Command, _ []string) {
		dropIn(command.Context(), []string{"--help"}, command.OutOrStdout(), command.ErrOrStderr())
	}
}

// printFaults starts each fault with its file and line or, without one, the program's name.
func printFaults(out io.Writer, label string, faults []*diag.Error) {
	for _, fault := range faults {
		labelled := *report.Hinted(fault)
		labelled.Cause = fmt.Errorf("%s%w", label, fault.Cause)
		if !fault.Pos.Known() {
			fmt.Fprint(out, "gosalt: ")
		}
		fmt.Fprintln(out, report.Printable(labelled.Error()))
	}
}

// terminalWidth returns 0 unless out is a terminal that can be drawn on.
func terminalWidth(out io.Writer) int {
	file, ok := out.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return max(width, 40)
}

// progressOn returns nil, which shows nothing, unless out is a terminal.
func progressOn(out io.Writer) *report.Progress {
	if width := terminalWidth(out); width > 0 {
		return report.NewProgress(out, width)
	}
	return nil
}

func paletteFor(out io.Writer) report.Palette {
	return terminalWidth(out) > 0 && os.Getenv("NO_COLOR") == ""
}

// projectFlags are the flags that choose a project and its nodes.
type projectFlags struct {
	layout      node.Layout
	node        string
	set         []string
	showSecrets bool
}

func (f *projectFlags) registerDirectory(command *cobra.Command) {
	command.Flags().StringVarP(&f.layout.Dir, "directory", "C", "", "the project's `folder` (default: the current one)")
}

func (f *projectFlags) register(command *cobra.Command) {
	f.registerDirectory(command)
	flags := command.Flags()
	flags.BoolVar(&f.showSecrets, "show-secrets", false, "print passwords, tokens and keys instead of masking them")
	flags.StringVar(&f.node, "node", "", "the node's name, or a `glob`")
	flags.StringVar(&f.layout.Inventory, "inventory", "", "the `folder` that holds classes/ and nodes/")
	flags.StringArrayVar(&f.layout.Formulas, "formulas", nil, "a `folder` of formulas, or one checkout (repeatable)")
	flags.StringArrayVar(&f.layout.PillarFiles, "pillar-file", nil, "a pillar `file` for every node (repeatable)")
	flags.StringArrayVar(&f.set, "set", nil, "set `a:b=VALUE` as if the node's own file said so (repeatable)")
}

// prepare completes the layout.
func (f *projectFlags) prepare(allowBuiltin bool) error {
	f.layout.Fs, f.layout.AllowBuiltin, f.layout.Set = afero.NewOsFs(), allowBuiltin, value.NewDict()
	for _, assignment := range f.set {
		key, text, ok := strings.Cut(assignment, "=")
		if !ok || key == "" {
			return usageError{fmt.Errorf("--set takes a:b=VALUE, but got no value for %q", key)}
		}
		value.Update(f.layout.Set, value.Nest(strings.Split(key, ":"), pyyaml.Argument(text)), false)
	}
	return nil
}

// open finds the project. The embedded one serves only a command that names its SLS files.
func (f *projectFlags) open(command *cobra.Command, allowBuiltin bool) (*node.Project, error) {
	if err := f.prepare(allowBuiltin); err != nil {
		return nil, err
	}
	project, err := node.Open(f.layout)
	if err == nil {
		project.Log, project.ShowSecrets = newLogger(command.ErrOrStderr(), levelWarning), f.showSecrets
	}
	return project, err
}

// choice is a flag with a fixed set of values, of which the first is the default.
type choice struct {
	chosen  string
	choices []string
}

func outputFlag(command *cobra.Command, choices ...string) *choice {
	flag := &choice{chosen: choices[0], choices: choices}
	command.Flags().VarP(flag, "output", "o", "the form of the results")
	return flag
}

func (c *choice) String() string { return c.chosen }
func (c *choice) Type() string   { return strings.Join(c.choices, "|") }

func (c *choice) Set(text string) error {
	if !slices.Contains(c.choices, text) {
		return fmt.Errorf("use %s", strings.Join(c.choices, ", "))
	}
	c.chosen = text
	return nil
}

func printJSON(out io.Writer, data value.Value) error {
	text, err := report.JSON(data)
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}
