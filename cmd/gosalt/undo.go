package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gosalt/engine"
	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/engine/report"
	"gosalt/internal/command/fleet"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
)

// upkeepCommand is undo or prune, which report as apply does.
type upkeepCommand struct {
	applyCommand
	kind    wire.TaskKind
	doing   string
	dismiss []string
}

func newUndoCommand() *cobra.Command {
	u := &upkeepCommand{kind: wire.Undo, doing: "Rolling back"}
	return u.define(&cobra.Command{
		Use:        "undo",
		SuggestFor: []string{"rollback"},
		Short:      "Roll back the last run that changed this node, or those of --on",
		Long: "Roll back the last run that changed something. Run it again to go one run further back.\n" +
			"What was changed since is left alone, and the exit status is then 1.",
		Example: examples(
			"sudo gosalt undo --test  # a dry run",
			"gosalt undo --on web1",
		),
	})
}

func newPruneCommand() *cobra.Command {
	u := &upkeepCommand{kind: wire.Prune, doing: "Pruning"}
	command := u.define(&cobra.Command{
		Use:   "prune",
		Short: "Remove what gosalt created and no state manages any more",
		Long:  "Remove what gosalt created and no state manages any more. gosalt undo brings it back.",
		Example: examples(
			"sudo gosalt prune --test               # a dry run",
			"sudo gosalt prune --dismiss /etc/motd  # keep it, and stop listing it",
		),
	})
	command.Flags().StringArrayVar(&u.dismiss, "dismiss", nil, "remove nothing, and stop listing the thing of this `name` (repeatable)")
	return command
}

func (u *upkeepCommand) define(command *cobra.Command) *cobra.Command {
	command.Args = takes(0, 0)
	command.RunE = u.run
	u.register(command)
	u.output = outputFlag(command, "text", "json")
	flags := command.Flags()
	flags.BoolVar(&u.test, "test", false, "dry run: show what would change, and change nothing")
	flags.BoolVar(&u.exitCode, "exit-code", false, "exit with 3 if something changed or would")
	flags.BoolVarP(&u.verbose, "verbose", "v", false, "list all that is left behind")
	u.fleet.register(flags)
	return command
}

func (u *upkeepCommand) run(command *cobra.Command, _ []string) error {
	onFleet, err := u.fleet.wanted()
	switch {
	case err != nil:
		return usageError{err}
	case slices.Contains(u.dismiss, ""):
		return usageError{errors.New("--dismiss needs a name")}
	case onFleet && u.node != "":
		return usageError{errors.New("--on cannot go with --node")}
	}
	start := time.Now()
	u.layout.OneOff = u.kind == wire.Undo
	u.layout.NoSources = u.layout.OneOff && !onFleet
	// A node that is managed with --on has no project of its own.
	site, err := u.open(command, !onFleet)
	if err != nil {
		return err
	}
	if onFleet {
		return u.runOnFleet(command, site, fleet.Request{Kind: u.kind, SLS: u.dismiss}, u.doing)
	}
	outliveReaders()
	target, err := u.openTarget(command.Context(), site)
	if err == nil {
		defer target.Close()
		u.test = target.Host().RunMode().IsPreview()
		if u.test {
			u.doing = "Previewing"
		}
		fmt.Fprintln(command.ErrOrStderr(), u.doing, report.Printable(u.node))
	}
	do := func(ctx context.Context, _ func([]*diag.Error), observer engine.Observer) *engine.Outcome {
		if u.kind == wire.Undo {
			return target.Undo(ctx, observer)
		}
		return target.Prune(ctx, u.dismiss, observer)
	}
	return recorded(target, u.finish(command, do, u.newReport(command, start), err))
}

// openTarget lets undo work with a model that no longer loads, or no longer knows this machine.
func (u *upkeepCommand) openTarget(ctx context.Context, site *project.Project) (target *node.Node, err error) {
	if u.kind == wire.Prune {
		if target, err = u.openNode(ctx, site); err != nil {
			return nil, err
		}
		return target, target.Secrets().Error(target.Settle(ctx))
	}
	if u.node, err = site.One(u.layout.Fs, u.node); err != nil {
		u.node, _ = site.MinionID(u.layout.Fs) // only the history has the name
	}
	target = site.Node(ctx, u.node, site.ThisMachine(), node.Options{})
	if u.test || site.Config.Test {
		target.Preview()
	}
	attribute(ctx, site, target)
	return target, nil
}
