package main

import (
	"fmt"
	"io"
	"strings"

	"gosalt/engine/report"
	"gosalt/internal/command/fleet"
	"gosalt/internal/diag/phrase"
)

// fleetWatcher tells of the progress on standard error.
type fleetWatcher struct {
	stderr io.Writer
	// doing starts the first line. Without it, stages and ends are not told either.
	doing string
	take  func(*fleet.Result) error

	progress *report.Progress
	names    []string
	done     int
	// lastReason spares a hundred nodes that fail alike a hundred copies.
	lastReason string
	err        error
}

func (w *fleetWatcher) say(text string) {
	w.progress.Above(func() { fmt.Fprint(w.stderr, text) })
}

func (w *fleetWatcher) Stage(stage float64, nodes []string) {
	if w.doing != "" && len(nodes) < len(w.names) {
		w.say(fmt.Sprintf("Stage %g: %s\n", stage, phrase.Count(len(nodes), "node")))
	}
	w.progress.Show(w.done, len(w.names), "nodes done")
}

func (w *fleetWatcher) Progress(name, what string) { w.progress.Working(fleet.Label(name), what) }

func (w *fleetWatcher) Output(name, state, line string) {
	line = strings.ToValidUTF8(report.Printable(report.OutputLine(state, line)), "\ufffd")
	w.say("  " + fleet.Label(name) + " " + strings.ReplaceAll(line, "\n", `\n`) + "\n")
}

func (w *fleetWatcher) Finished(result *fleet.Result) {
	w.done++
	w.progress.Done(fleet.Label(result.Node))
	w.progress.Show(w.done, len(w.names), "nodes done")
	// A terminal has its lines of progress, and needs only bad news early.
	if status := result.Status(); w.doing != "" && status != fleet.NotStarted && (w.progress == nil || status != fleet.OK) {
		w.say(fmt.Sprintf("[%d/%d] %s: %s\n", w.done, len(w.names), fleet.Label(result.Node), new(fleet.Summary).Verdict(result)))
		w.sayWhy(result)
	}
	w.progress.Above(func() {
		if err := w.take(result); w.err == nil {
			w.err = err
		}
	})
}

// sayWhy leaves the last node to the report that follows it.
func (w *fleetWatcher) sayWhy(result *fleet.Result) {
	if reason := result.Reason(); reason != "" && reason != w.lastReason && w.done < len(w.names) {
		w.say(fleet.Indented(reason))
		w.lastReason = reason
	}
}
