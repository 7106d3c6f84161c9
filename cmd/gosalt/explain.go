package main

import (
	"cmp"
	"errors"
	"strings"

	"gosalt/engine/project"

	"github.com/spf13/cobra"

	"gosalt/internal/command/explain"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

type explainCommand struct {
	offlineFlags
	unused, originOnly, exitCode bool
}

func newExplainCommand() *cobra.Command {
	e := &explainCommand{}
	command := &cobra.Command{
		Use:   "explain KEY | --unused",
		Short: "Show where a value came from, and what uses it",
		Long: "Show the line that gives a key its value on a node, and the lines that it overrides.\n" +
			"Also show the references in the value, and the states and files that depend on it.",
		Example: examples(
			"gosalt explain web:port --node web1",
			"gosalt explain --unused",
		),
		Args: takes(0, 1),
		RunE: e.run,
	}
	e.register(command, "text", "json")
	flags := command.Flags()
	flags.BoolVar(&e.unused, "unused", false, "list the _params that nothing reads, on all nodes or those of --node")
	flags.BoolVar(&e.exitCode, "exit-code", false, "with --unused, exit with 3 if there is any")
	flags.BoolVar(&e.originOnly, "origin", false, "leave out what uses the value, and render nothing")
	return command
}

func (e *explainCommand) run(command *cobra.Command, words []string) error {
	key := strings.Join(words, "")
	if e.unused == (key != "") {
		return usageError{errors.New("give either a KEY, such as a:b:c, or --unused")}
	}
	if e.exitCode && !e.unused {
		return usageError{errors.New("--exit-code needs --unused")}
	}
	if e.originOnly && e.unused {
		return usageError{errors.New("--origin needs a KEY, and does not go with --unused")}
	}
	project, err := e.open(command, false)
	if err != nil {
		return err
	}
	if e.unused {
		return e.listUnused(command, project)
	}
	name, err := e.oneNode(project)
	if err != nil {
		return err
	}
	answer, err := explain.Explain(command.Context(), project, explain.Question{Node: name, Key: key, OS: e.os, OriginOnly: e.originOnly})
	if err != nil {
		return err
	}
	printFaults(command.ErrOrStderr(), "warning: ", answer.Warnings)
	return e.print(command, answer.Text, func() value.Value { return answer.Data() })
}

func (e *explainCommand) listUnused(command *cobra.Command, project *project.Project) error {
	names, err := project.SelectAll(e.node)
	if err != nil {
		return err
	}
	unused, warnings, broken := explain.FindUnused(command.Context(), project, names, e.os)
	if broken != nil && len(unused) == 0 {
		return broken
	}
	if broken != nil {
		warnings = append(warnings, diag.Errorf(diag.Pos{}, "a node that does not resolve is left out, and may read any of these"))
	}
	printFaults(command.ErrOrStderr(), "warning: ", warnings)
	err = e.print(command, func() string {
		var text strings.Builder
		for _, param := range unused {
			text.WriteString(param.String() + "\n")
		}
		return text.String()
	}, func() value.Value { return explain.UnusedData(unused, warnings) })
	err = cmp.Or(err, broken)
	if err == nil && e.exitCode && len(unused) > 0 {
		return exitChanged
	}
	return err
}
