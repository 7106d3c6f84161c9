package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"gosalt/internal/command/inventory"

	"gosalt/engine/project"
	"gosalt/engine/sim"

	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

type inventoryCommand struct {
	projectFlags
	list    bool
	hosts   []string
	postfix string
	masked  atomic.Bool
}

func newInventoryCommand() *cobra.Command {
	i := &inventoryCommand{}
	command := &cobra.Command{
		Use:   "inventory --list | --host NAME",
		Short: "Answer Ansible as a dynamic inventory, or a Salt master as an external pillar",
		Long: "Print JSON for another program: all groups and their hosts' variables, or the pillar of the\n" +
			"node with exactly this name.",
		Example: examples(
			"gosalt inventory --list                      # for Ansible",
			"gosalt inventory --host web1 --show-secrets  # for a master's cmd_json",
		),
		Args: takes(0, 0),
		RunE: i.run,
	}
	i.register(command)
	outputFlag(command, "json")
	flags := command.Flags()
	flags.BoolVar(&i.list, "list", false, "print a group for each class and application, and every node's pillar")
	flags.StringArrayVar(&i.hosts, "host", nil, "print the pillar of the node with this `name`")
	flags.StringVar(&i.postfix, "applications-postfix", "_hosts", "the `text` that makes a group's name of an application's")
	return command
}

func (i *inventoryCommand) run(command *cobra.Command, _ []string) error {
	if len(i.hosts) > 1 || i.list == (len(i.hosts) == 1) {
		return usageError{errors.New("give either --list or one --host NAME")}
	}
	// Salt's cmd_json reads standard error as part of the JSON.
	i.quiet = terminalWidth(command.ErrOrStderr()) == 0
	project, err := i.open(command, false)
	if err != nil {
		return err
	}
	var answer *value.Dict
	if i.list {
		answer, err = i.groups(command.Context(), project)
	} else {
		answer, err = i.variables(command.Context(), project, i.hosts[0])
	}
	if err != nil {
		return err
	}
	if i.masked.Load() {
		// The program that reads this would take the asterisks for the password.
		fmt.Fprintln(command.ErrOrStderr(), "gosalt: warning: secrets are masked; add --show-secrets")
	}
	return printJSON(command.OutOrStdout(), report.JSON, answer)
}

func (i *inventoryCommand) variables(ctx context.Context, project *project.Project, name string) (*value.Dict, error) {
	target, err := inventory.Pillar(ctx, project, name)
	shown := target.Secrets().Value(target.Env.Pillar).(*value.Dict)
	if shown != target.Env.Pillar && !value.Equal(shown, target.Env.Pillar) {
		i.masked.Store(true)
	}
	return shown, err
}

// groups includes the variables, which spares Ansible a call for each host.
func (i *inventoryCommand) groups(ctx context.Context, project *project.Project) (*value.Dict, error) {
	names, err := project.SelectAll(i.node)
	if err != nil {
		return nil, err
	}
	pillars, errs := make([]*value.Dict, len(names)), make([]error, len(names))
	err = sim.Each(ctx, names, nil, func(ctx context.Context, n int, name string) error {
		pillars[n], errs[n] = i.variables(ctx, project, name)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var faults reclass.FaultSet
	groups, variables := value.NewDict(), value.NewDict()
	for n, name := range names {
		faults.Add(name, errs[n])
		variables.With(name, pillars[n])
		for _, group := range i.groupsOf(pillars[n]) {
			if groups.Field(group) == nil {
				groups.With(group, value.NewList())
			}
			groups.Field(group).(*value.List).Append(value.Str(name))
		}
	}
	return groups.With("_meta", value.NewDict().With("hostvars", variables)), faults.Err()
}

func (i *inventoryCommand) groupsOf(pillar *value.Dict) []string {
	classes, _ := value.Items(value.OrNone(value.Lookup(pillar, "__reclass__:classes", ":")))
	applications, _ := value.Items(value.OrNone(value.Lookup(pillar, "__reclass__:applications", ":")))
	groups := value.Texts(classes)
	for _, application := range value.Texts(applications) {
		groups = append(groups, application+i.postfix)
	}
	slices.Sort(groups)
	if len(groups) == 0 {
		return []string{"ungrouped"}
	}
	return slices.Compact(groups)
}
