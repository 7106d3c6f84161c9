package main

import (
	"cmp"
	"errors"
	"fmt"

	"gosalt/engine/project"
	"gosalt/engine/sim"

	"github.com/spf13/cobra"

	"gosalt/engine/check"
	"gosalt/engine/report"
	"gosalt/internal/command/explain"
	"gosalt/internal/diag/finding"
	"gosalt/internal/source/gitfs"
)

type validateCommand struct {
	projectFlags
	output *choice
	os     []string
	since  string

	strict, updateBaseline, all bool
}

func newValidateCommand() *cobra.Command {
	v := &validateCommand{}
	command := &cobra.Command{
		Use:   "validate [SLS...]",
		Short: "Find the errors of every node, offline",
		Long: "Compile the states of every node, and apply them twice to a simulated node. In a formula's\n" +
			"checkout, do so for every example pillar. It needs no root, process, network or key.",
		Example: examples(
			"gosalt validate",
			"gosalt validate --since main                      # only what is new",
			"gosalt validate --os debian,rocky --output junit",
		),
		Args: takesSLS,
		RunE: v.run,
	}
	v.registerOffline(command)
	v.output = outputFlag(command, finding.Formats()...)
	flags := command.Flags()
	flags.StringSliceVar(&v.os, "os", nil, "the `systems` to simulate, joined by commas: debian (the default), ubuntu, rocky, suse, or profiles of the project")
	flags.BoolVar(&v.strict, "strict", false, "exit with 1 on a warning too")
	flags.StringVar(&v.since, "since", "", "report only the findings that this git `revision` does not have")
	flags.BoolVar(&v.all, "all", false, "with --since, also check the nodes that the change cannot reach")
	flags.BoolVar(&v.updateBaseline, "update-baseline", false, "accept today's findings, in the project's "+check.BaselineFile)
	return command
}

func (v *validateCommand) run(command *cobra.Command, sls []string) error {
	switch {
	case v.updateBaseline && v.since != "":
		return usageError{errors.New("--update-baseline accepts all findings, so it cannot be combined with --since")}
	case v.updateBaseline && v.layout.ShowSecrets:
		return usageError{errors.New("--update-baseline cannot be combined with --show-secrets, which would write secrets into the baseline")}
	}
	found, err := v.validate(command, sls)
	if err != nil {
		return blameOS(err)
	}
	return printFindings(command, v.output, found, v.strict)
}

func (v *validateCommand) validate(command *cobra.Command, sls []string) (*check.Report, error) {
	v.layout.AllowCheckout = true
	v.quiet = true
	project, err := v.open(command, len(sls) > 0)
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		return nil, err
	} else if err != nil {
		return check.Unreadable(err)
	}

	if len(v.set) > 0 && project.Checkout == "" {
		names, _ := project.SelectAll(v.node) // the check reports why not
		v.warnUnread(command, project, names, explain.Question{SLS: sls})
	}
	progress, stop := startChecking(command, "Validating", project)
	defer stop()
	scope := check.Scope{Nodes: v.node, SLS: sls, OS: v.os, Progress: progress}
	switch {
	case v.updateBaseline:
		return check.UpdateBaseline(command.Context(), project, scope)
	case v.since != "":
		return v.validateSince(command, project, scope)
	}
	return check.ValidateProject(command.Context(), project, scope)
}

func (v *validateCommand) validateSince(command *cobra.Command, current *project.Project, scope check.Scope) (*check.Report, error) {
	layout := v.layout
	layout.Dir = cmp.Or(layout.Dir, ".")
	revision, err := gitfs.Open(command.Context(), layout.Dir, v.since)
	if err != nil {
		return nil, fmt.Errorf("--since %s: %w", v.since, err)
	}
	defer revision.Close()
	layout.Fs = revision
	older, err := project.Open(layout)
	if err != nil {
		fmt.Fprintf(command.ErrOrStderr(), "gosalt: note: %s has no project that can be read, so all findings are new\n", report.Printable(v.since))
		older = nil
	}
	if v.all && older != nil {
		return check.SinceChange(command.Context(), older, current, nil, scope)
	}
	return check.Since(command.Context(), older, current, scope)
}

// startChecking says what is being checked, and starts its progress bar.
func startChecking(command *cobra.Command, verb string, project *project.Project) (progress sim.Progress, stop func()) {

	fmt.Fprintln(command.ErrOrStderr(), verb, report.Printable(project.Origin))
	return progressBar(command.ErrOrStderr())
}
