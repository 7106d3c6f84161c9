package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/command/fleet"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/minion/journal"
)

type historyCommand struct {
	projectFlags
	fleet   fleetFlags
	output  *choice
	limit   uint
	changes bool
}

func newHistoryCommand() *cobra.Command {
	h := &historyCommand{}
	command := &cobra.Command{
		Use:   "history",
		Short: "Show who ran what on this node, or on those of --on, and what it changed",
		Example: examples(
			"sudo gosalt history -n 3",
			"gosalt history --on 'web*' --changes",
		),
		Args: takes(0, 0),
		RunE: h.run,
	}
	h.registerDirectory(command)
	h.fleet.registerAccess(command.Flags())
	h.output = outputFlag(command, "text", "json")
	command.Flags().UintVarP(&h.limit, "number", "n", 10, "show at most this many `runs`")
	command.Flags().BoolVar(&h.changes, "changes", false, "show only the runs of states that changed something or failed")
	return command
}

func (h *historyCommand) run(command *cobra.Command, _ []string) error {
	onFleet, err := h.fleet.wanted()
	if err != nil {
		return usageError{err}
	}
	site, err := h.openWithoutStates(command, onFleet)
	if err != nil {
		return err
	}
	out := command.OutOrStdout()
	limit := int(min(h.limit, math.MaxInt32))
	if onFleet {
		nodes, names, err := h.fleet.choose(command.Context(), site, io.Discard)
		if err != nil {
			return err
		}
		return h.printNodes(out, nodes.Histories(command.Context(), names, limit, h.changes))
	}
	book := journal.Open(site.Config.StateDir())
	read := book.Runs
	if h.changes {
		read = book.History
	}
	runs, err := read(site.ThisMachine(), limit)
	if h.output.chosen == "json" {
		return errors.Join(err, finding.WriteJSON(out, runs))
	}
	if err == nil || len(runs) > 0 {
		report.Text{Out: out, Palette: paletteFor(out)}.History(runs)
	}
	return err
}

// nodeHistory is a line of --output json under --on.
type nodeHistory struct {
	Node   string          `json:"node"`
	Runs   []journal.Entry `json:"runs"`
	Errors []string        `json:"errors,omitempty"`
}

func (h *historyCommand) printNodes(out io.Writer, journals []fleet.Journal) error {
	var status error
	for _, answer := range journals {
		history := nodeHistory{Node: answer.Node, Runs: append([]journal.Entry{}, answer.Runs...)}
		for _, fault := range append(answer.Warnings, diag.Split(answer.Err)...) {
			history.Errors = append(history.Errors, report.Printable(fault.Error()))
			status = exitFailed
		}
		if h.output.chosen == "json" {
			_ = json.NewEncoder(out).Encode(history) // out remembers a failure
			continue
		}
		var text strings.Builder
		if answer.Err == nil {
			report.Text{Out: &text, Palette: paletteFor(out)}.History(answer.Runs)
		}
		fmt.Fprint(out, fleet.Section(fleet.Label(answer.Node), append([]string{text.String()}, history.Errors...)...))
	}
	return status
}
