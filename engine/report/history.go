package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/fatih/color"

	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
)

// History prints earlier runs.
func (t Text) History(runs []journal.Entry) {
	if len(runs) == 0 {
		fmt.Fprintln(t.Out, "No run has changed this node yet.")
	}
	for _, run := range runs {
		fmt.Fprintf(t.Out, "%s  %s\n", t.Palette.paint(color.Bold, Moment(run.Start)), runLine(run))
		for _, state := range run.States {
			mark, shade := "~ ", color.FgYellow
			if state.Failed {
				mark, shade = "✗ ", color.FgRed
			}
			fmt.Fprintf(t.Out, "  %s  %s  %s\n", t.Palette.paint(shade, mark+Printable(firstLine(state.ID))),
				Printable(strings.TrimSpace(state.Function+" "+state.Name)), t.Palette.paint(color.Faint, Printable(state.Source)))
		}
		if more := run.Changed + run.Failed - len(run.States); more > 0 {
			fmt.Fprintf(t.Out, "  and %d more\n", more)
		}
		for _, event := range run.Events {
			var data bytes.Buffer
			_ = json.Compact(&data, event.Data) // an event without data adds nothing
			fmt.Fprintf(t.Out, "  event %s\n", Printable(strings.TrimSpace(event.Tag+"  "+data.String())))
		}
	}
}

// Moment returns a time of the history as it is shown.
func Moment(moment time.Time) string { return moment.Local().Format("2006-01-02 15:04:05 MST") }

// RunResult says how a run ended.
func RunResult(run journal.Entry) string {
	var line string
	switch {
	case run.Changed+run.Failed > 0:
		line = fmt.Sprintf("%d changed, %d failed, %d unchanged", run.Changed, run.Failed, run.Unchanged)
	case run.Unchanged > 0:
		line = fmt.Sprintf("%d unchanged", run.Unchanged)
	case run.Error:
		line = "failed"
	default:
		line = "ok"
	}
	line += fmt.Sprintf(", in %gs", run.Seconds)
	if run.Interrupted {
		line += ", interrupted"
	} else if run.Error && run.Changed+run.Failed+run.Unchanged > 0 {
		line += ", then failed"
	}
	return line
}

// runLine adds who started it.
func runLine(run journal.Entry) string {
	line := RunResult(run)
	if run.Command != "" {
		line += fmt.Sprintf("  %s by %s from %s", run.Command, run.User, run.From)
	}
	if run.Commit != "" {
		line += " at " + run.String()
	}
	if run.Remotes != "" {
		line += " with " + run.Remotes
	}
	return Printable(strings.NewReplacer("\n", `\n`, "\t", " ").Replace(line))
}

// Unmanaged lists what earlier runs have created and no state looks after now.
func (t Text) Unmanaged(things []host.Thing) {
	const shown = 20
	if len(things) == 0 {
		return
	}
	fmt.Fprintln(t.Out, "No state manages these any more; they stay until you remove them, as gosalt prune does:")
	for i, thing := range things {
		if i == shown && !t.Verbose {
			fmt.Fprintf(t.Out, "    and %d more; -v lists them\n", len(things)-shown)
			break
		}
		fmt.Fprintf(t.Out, "    %s\n", Printable(thing.String()))
	}
}
