package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/afero"
	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/command/heat"
	"gosalt/internal/diag/finding"
)

func newHeatCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "heat",
		Short:   "Check an OpenStack Heat stack offline, or move its parameters into a model",
		Example: examples("gosalt heat validate top.yaml -e env/lab.yaml"),
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usageError{errors.New("heat needs one of validate, resolve and import")}
		},
	}
	command.AddCommand(newHeatValidateCommand(), newHeatResolveCommand(), newHeatImportCommand())
	return command
}

// stackCommand returns a command that runs on the stack that its arguments name.
func stackCommand(use, short string, showsValues bool, run func(*cobra.Command, *heat.Stack) error) *cobra.Command {
	options := heat.Options{Fs: afero.NewOsFs(), Parameters: map[string]string{}}
	var assignments []string
	command := &cobra.Command{
		Use: use, Short: short, Args: takes(1, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			for _, assignment := range assignments {
				name, text, ok := strings.Cut(assignment, "=")
				if !ok {
					return usageError{errors.New("--parameter takes NAME=VALUE")}
				}
				options.Parameters[name] = text
			}
			options.Template = arguments[0]
			return run(command, heat.Load(options))
		},
	}
	flags := command.Flags()
	flags.StringArrayVarP(&options.Environments, "environment", "e", nil, "an environment `file`; later ones win (repeatable)")
	flags.StringArrayVar(&assignments, "parameter", nil, "set `NAME=VALUE` over the environments (repeatable)")
	flags.StringVar(&options.Name, "stack-name", "", "the `name` that OS::stack_name gives")
	if showsValues {
		flags.BoolVar(&options.ShowSecrets, "show-secrets", false, "print hidden parameters, passwords and keys instead of masking them")
	}
	return command
}

// checkObstacles prints what stands in the way of a stack's servers, and fails on an error.
func checkObstacles(command *cobra.Command, stack *heat.Stack) error {
	obstacles := stack.Obstacles()
	if len(obstacles.Findings) == 0 {
		return nil
	}
	stderr := command.ErrOrStderr()
	if err := obstacles.WriteText(stderr, bool(paletteFor(stderr))); err != nil || !obstacles.Failed() {
		return err
	}
	return exitFailed
}

func newHeatValidateCommand() *cobra.Command {
	var output *choice
	var strict bool
	command := stackCommand("validate TEMPLATE", "Find the errors of a stack, and the parameters that miss a server", true,
		func(command *cobra.Command, stack *heat.Stack) error {
			return printFindings(command, output, stack.Report(), strict)
		})
	command.Example = examples("gosalt heat validate top.yaml -e env/lab.yaml")
	output = outputFlag(command, finding.Formats()...)
	command.Flags().BoolVar(&strict, "strict", false, "exit with 1 on a warning too")
	return command
}

func newHeatResolveCommand() *cobra.Command {
	var output *choice
	var parameter string
	command := stackCommand("resolve TEMPLATE", "Print every server with its final properties and user data", true,
		func(command *cobra.Command, stack *heat.Stack) error {
			if err := checkObstacles(command, stack); err != nil {
				return err
			}
			switch stdout := command.OutOrStdout(); {
			case parameter != "":
				return explainParameter(command, stack, parameter, output.chosen)
			case output.chosen == "json":
				return printJSON(stdout, report.JSON, stack.Servers())
			default:
				return stack.WriteServers(stdout)
			}
		})
	command.Example = examples("gosalt heat resolve top.yaml -e env/lab.yaml --explain kubectl_version")
	output = outputFlag(command, "text", "json")
	command.Flags().StringVar(&parameter, "explain", "", "show which servers a `parameter` reaches, by which route, and which it does not")
	return command
}

func explainParameter(command *cobra.Command, stack *heat.Stack, name, format string) error {
	explanation, err := stack.Explain(name)
	if err != nil {
		return err
	}
	if format == "json" {
		return finding.WriteJSON(command.OutOrStdout(), explanation)
	}
	_, err = fmt.Fprint(command.OutOrStdout(), explanation)
	return err
}

type heatImport struct {
	into         string
	roles        []string
	writeSecrets bool
}

func newHeatImportCommand() *cobra.Command {
	h := &heatImport{}
	command := stackCommand("import TEMPLATE --into DIR", "Write a stack's parameters, groups and servers as classes and nodes", false, h.run)
	command.Example = examples("gosalt heat import top.yaml -e env/lab.yaml --into project")
	flags := command.Flags()
	flags.StringVar(&h.into, "into", "", "the project's `directory`, new or not; nothing in it is overwritten")
	flags.StringArrayVar(&h.roles, "role", nil, "have a group include a class, as `GROUP=CLASS` (repeatable)")
	flags.BoolVar(&h.writeSecrets, "write-secrets", false, "write hidden parameters, unencrypted, instead of leaving them out")
	return command
}

func (h *heatImport) run(command *cobra.Command, stack *heat.Stack) error {
	if h.into == "" {
		return usageError{errors.New("import needs --into DIR")}
	}
	options := heat.ImportOptions{Roles: map[string][]string{}, WriteSecrets: h.writeSecrets}
	for _, role := range h.roles {
		group, class, _ := strings.Cut(role, "=")
		if class == "" {
			return usageError{errors.New("--role takes GROUP=CLASS")}
		}
		options.Roles[group] = append(options.Roles[group], class)
	}
	if err := checkObstacles(command, stack); err != nil {
		return err
	}
	model, err := stack.Model(options)
	if err != nil {
		return err
	}
	if err := model.Write(stack.Fs, h.into); err != nil {
		return err
	}
	for _, notice := range model.Notices {
		fmt.Fprintln(command.ErrOrStderr(), "gosalt:", report.Printable(notice))
	}
	for _, file := range model.Files {
		fmt.Fprintln(command.OutOrStdout(), "Wrote", report.Printable(filepath.Join(h.into, file.Path)))
	}
	return nil
}
