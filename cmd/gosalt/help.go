package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpWidth is the most columns that a line of help takes.
const helpWidth = 100

// examples returns a command's Example, given its lines.
func examples(lines ...string) string {
	return "  " + strings.Join(lines, "\n  ")
}

// printUsage stands in for cobra's, which does not wrap the flags.
func printUsage(command *cobra.Command) error {
	out := command.OutOrStderr()
	usage := command.UseLine()
	if command.HasAvailableSubCommands() {
		usage = command.CommandPath() + " COMMAND [flags]"
	}
	fmt.Fprintf(out, "Usage:\n  %s\n", usage)
	if command.HasExample() {
		fmt.Fprintf(out, "\nExamples:\n%s\n", command.Example)
	}
	printCommands(out, command)
	fmt.Fprintf(out, "\nFlags:\n%s", command.LocalFlags().FlagUsagesWrapped(helpWidth))
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(out, "\n\"%s COMMAND --help\" explains a command.\n", command.CommandPath())
	}
	return nil
}

func printCommands(out io.Writer, parent *cobra.Command) {
	for _, group := range parent.Groups() {
		printGroup(out, group, parent.Commands())
	}
	printGroup(out, &cobra.Group{Title: "Commands"}, parent.Commands())
}

func printGroup(out io.Writer, group *cobra.Group, commands []*cobra.Command) {
	var listing strings.Builder
	for _, command := range commands {
		if command.GroupID == group.ID && command.IsAvailableCommand() {
			fmt.Fprintf(&listing, "  %-12s %s\n", command.Name(), command.Short)
		}
	}
	if listing.Len() > 0 {
		fmt.Fprintf(out, "\n%s:\n%s", group.Title, listing.String())
	}
}

// suggestTest answers other programs' words for a dry run.
func suggestTest(command *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown || command.Flags().Lookup("test") == nil {
		return err
	}
	if slices.Contains([]string{"dry-run", "check", "noop"}, unknown.GetSpecifiedName()) {
		return fmt.Errorf("%w; --test is the dry run", err)
	}
	return err
}

// printDropInHelp is the help of a command line that cobra does not parse.
func printDropInHelp(out io.Writer, usage, example string, flags *pflag.FlagSet) {
	fmt.Fprintf(out, "Usage: %s\n\nExamples:\n%s\n\nOptions:\n%s", usage, example, flags.FlagUsagesWrapped(helpWidth))
}

func (p masterProgram) printHelp(out io.Writer, flags *pflag.FlagSet) {
	operands := "TARGET FUNCTION"
	example := examples("gosalt salt 'web*' state.apply test=True", "gosalt salt -G os:Debian -b 25% state.apply nginx")
	switch p {
	case programSSH:
		example = examples("gosalt salt-ssh 'web*' state.apply test=True", "gosalt salt-ssh 'db*' -r 'df -h'")
	case programRun:
		operands = "RUNNER"
		example = examples("gosalt salt-run state.orchestrate orch.deploy", "gosalt salt-run manage.down")
	}
	printDropInHelp(out, fmt.Sprintf("gosalt %s [options] %s [arguments]", p, operands), example, flags)
}
