package fleet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/report"
	"gosalt/internal/diag/phrase"
)

// Drift collects previews, as a line for each node.
type Drift struct {
	lines []string
}

// Add takes a node's result.
func (d *Drift) Add(result *Result) {
	const named = 5
	var drifted []string
	for _, state := range result.Results {
		if state.Changed() || state.Status == engine.Failed && !state.Blocked {
			drifted = append(drifted, state.Chunk.ID)
		}
	}
	line := "no drift"
	switch {
	case result.Err != nil:
		line = fmt.Sprintf("%s: %s", result.Status(), strings.TrimPrefix(result.Reason(), string(result.Status())))
	case len(drifted) > 0:
		line = report.Text{}.Counts(result.Outcome, true) + ": " + phrase.Some(slices.Compact(drifted), named)
	}
	for _, warning := range result.Warnings {
		if errors.Is(warning, errRecalled) {
			line += "; " + warning.Error()
		}
	}
	line = strings.Join(strings.Fields(report.Printable(strings.ToValidUTF8(line, "\ufffd"))), " ")
	d.lines = append(d.lines, Label(result.Node)+": "+strings.TrimSuffix(line, ":")+"\n")
}

// Write prints the nodes in order.
func (d *Drift) Write(out io.Writer) error {
	slices.Sort(d.lines)
	_, err := io.WriteString(out, strings.Join(d.lines, ""))
	return err
}
