package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fatih/color"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/value"
)

// Text prints results for people: changes and failures in full, and the rest as one line.
type Text struct {
	Out     io.Writer
	Palette Palette
	// Verbose also lists the states that changed nothing.
	Verbose bool
}

// Result prints one state, if there is anything to say. Leave a blocked one to Blocked.
func (t Text) Result(result *engine.Result) {
	mark, shade := "✓", color.FgGreen
	switch {
	case result.Status == engine.Failed:
		mark, shade = "✗", color.FgRed
	case result.Lasting:
		mark, shade = "!", color.FgRed
	case result.Unknown:
		mark, shade = "?", color.FgYellow
	case result.Changed():
		mark, shade = "~", color.FgYellow
	case !t.Verbose && len(result.Warnings) == 0:
		return
	}
	var out strings.Builder
	out.WriteString(t.heading(shade, mark+" ", result.Chunk))
	t.details(&out, result)
	_, _ = io.WriteString(t.Out, out.String()) // a closed pipe must not stop a run half-way
}

func (t Text) heading(shade color.Attribute, mark string, chunk *low.Chunk) string {
	what := chunk.FullFunction()
	if chunk.Name != chunk.ID {
		what += " " + firstLine(chunk.Name)
	}
	return fmt.Sprintf("%s  %s  %s\n", t.Palette.paint(shade, mark+Printable(firstLine(chunk.ID))), Printable(what),
		t.Palette.paint(color.Faint, Printable(chunk.Pos.String())))
}

// OutputLine returns a line of a command that is being followed, after its state's ID.
func OutputLine(state, line string) string {
	return strings.TrimRight(fmt.Sprintf("%.40s | %s", firstLine(state), line), " ")
}

func firstLine(text string) string {
	if first, _, more := strings.Cut(strings.TrimSpace(text), "\n"); more {
		return first + " …"
	}
	return strings.TrimSpace(text)
}

func (t Text) details(out *strings.Builder, result *engine.Result) {
	say := func(shade color.Attribute, text string) {
		for _, line := range lines(Printable(text)) {
			out.WriteString("    " + t.Palette.paint(shade, line) + "\n")
		}
	}
	say(color.Reset, result.Comment)
	if result.Blocked {
		say(color.FgRed, result.Unplaced().Error())
	} else if result.Err != nil {
		say(color.FgRed, result.Err.Error())
	}
	if len(result.Triggers) > 0 {
		say(color.Faint, because(result))
	}
	say(color.Faint, result.Caveat)
	for _, warning := range result.Warnings {
		say(color.FgYellow, "warning: "+warning)
	}
	t.changes(out, result.Changes, "    ")
}

func (t Text) changes(out *strings.Builder, changes *value.Dict, indent string) {
	for _, entry := range changes.Entries() {
		key := Printable(value.Text(entry.Key))
		inner, isMapping := entry.Value.(*value.Dict)
		text := Printable(value.Text(entry.Value))
		switch {
		case isMapping && inner.Len() == 2 && inner.Field("old") != nil && inner.Field("new") != nil:
			fmt.Fprintf(out, "%s%s: %s → %s\n", indent, key, orNone(inner.Field("old")), orNone(inner.Field("new")))
		case isMapping && len(indent) < 4*value.MaxDepth:
			out.WriteString(indent + key + ":\n")
			t.changes(out, inner, indent+"  ")
		case text == "" || key == "pid":
		case key == "diff" && strings.Contains(text, "\n"):
			t.diff(out, lines(text), "", indent)
		case key == "content":
			t.newFile(out, value.Text(entry.Value), indent)
		case strings.Contains(text, "\n"):
			out.WriteString(indent + key + ":\n" + indent + "  " + strings.Join(lines(text), "\n  "+indent) + "\n")
		default:
			out.WriteString(indent + key + ": " + text + "\n")
		}
	}
}

func orNone(version value.Value) string {
	if version == value.Str("") {
		return "none"
	}
	return Printable(value.Text(version))
}

func (t Text) diff(out *strings.Builder, diff []string, prefix, indent string) {
	for i, line := range diff {
		shade := color.Reset
		switch line = prefix + line; {
		case prefix == "" && i < 2 && (strings.TrimSpace(line) == "---" || strings.TrimSpace(line) == "+++"):
			continue
		case strings.HasPrefix(line, "+"):
			shade = color.FgGreen
		case strings.HasPrefix(line, "-"):
			shade = color.FgRed
		case strings.HasPrefix(line, "@@"):
			shade = color.FgCyan
		}
		out.WriteString(indent + t.Palette.paint(shade, line) + "\n")
	}
}

// Summary prints the end of a run.
func (t Text) Summary(outcome *engine.Outcome, preview bool, elapsed time.Duration) {
	t.Blocked(outcome.Results)
	t.Unmanaged(outcome.Unmanaged)
	fmt.Fprintf(t.Out, "%s, in %s\n", t.Counts(outcome, preview), elapsed.Round(time.Millisecond))
}

// Counts returns a text such as "2 changed, 40 unchanged".
func (t Text) Counts(outcome *engine.Outcome, preview bool) string {
	sum := count(outcome)
	var parts []string
	add := func(number int, shade color.Attribute, label string) {
		if number > 0 {
			parts = append(parts, t.Palette.paint(shade, fmt.Sprintf("%d %s", number, label)))
		}
	}
	if preview {
		add(sum.changed+sum.unknown, color.FgYellow, "would change")
		add(sum.failed, color.FgRed, "would fail")
	} else {
		add(sum.changed, color.FgYellow, "changed")
		add(sum.unknown, color.FgYellow, "left to a real node")
		add(sum.failed, color.FgRed, "failed")
	}
	add(sum.lasting, color.FgRed, "cannot be taken back")
	add(outcome.NotRun, color.FgRed, "not run")
	if !outcome.Undone.IsZero() {
		return strings.Join(append(parts, "undoing the run of "+Moment(outcome.Undone)), ", ")
	}
	unchanged := fmt.Sprintf("%d unchanged", sum.unchanged)
	if sum.doubtful > 0 {
		unchanged += fmt.Sprintf(" (%d in doubt; -v says why)", sum.doubtful)
	}
	return strings.Join(append(parts, unchanged), ", ")
}
