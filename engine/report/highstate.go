package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// commentIndent is the column at which the values of a state's block start.
const commentIndent = 14

// saltState is one entry of a state function's answer.
type saltState struct {
	Result    value.Value `salt:"result"`
	Comment   string      `salt:"comment"`
	Changes   *value.Dict `salt:"changes"`
	StartTime string      `salt:"start_time"`
	Duration  float64     `salt:"duration"`
	Warnings  []string    `salt:"warnings"`

	module, id, name, function string
}

// highstatePrinter lays results out as Salt's outputter of that name does.
type highstatePrinter struct {
	Outputter
	lines                                         []string
	total, failed, pending, changed, withWarnings int
	milliseconds                                  float64
}

func (o Outputter) highstate(answer value.Value) (string, error) {
	mode := strings.TrimSuffix(cmp.Or(o.StateOutput, "full"), "_id")
	if !slices.Contains([]string{"full", "terse", "mixed", "changes"}, mode) {
		return "", fmt.Errorf("the state output %s is %w; use full, terse, mixed or changes", o.StateOutput, args.ErrUnsupported)
	}
	p := &highstatePrinter{Outputter: o, lines: []string{o.label() + ":"}}
	switch answer := answer.(type) {
	case *value.List:
		p.add(color.FgHiRed, "    Data failed to compile:")
		for _, message := range answer.Items {
			p.add(color.FgHiRed, "----------\n    %s", value.Text(message))
		}
	case *value.Dict:
		for tag, data := range answer.All() {
			state, ok := parseSaltState(value.Text(tag), data)
			if !ok {
				return o.nested(value.NewDict().With(o.label(), answer), 0) + "\n", nil
			}
			p.addState(state, mode)
		}
		p.addSummary()
	default:
		p.add(color.FgGreen, "    %s", value.Text(answer))
	}
	return strings.Join(p.lines, "\n") + "\n", nil
}

func parseSaltState(tag string, data value.Value) (saltState, bool) {
	var state saltState
	fields, isMapping := data.(*value.Dict)
	parts := strings.Split(tag, "_|-")
	if _, err := args.BindKnown(&state, value.Args{Keywords: fields}); err != nil || !isMapping || len(parts) < 4 {
		return state, false
	}
	state.module, state.id, state.name, state.function = parts[0], parts[1], parts[2], parts[len(parts)-1]
	return state, true
}

func (p *highstatePrinter) add(shade color.Attribute, format string, operands ...any) {
	p.lines = append(p.lines, p.Palette.paint(shade, Printable(fmt.Sprintf(format, operands...))))
}

func (p *highstatePrinter) addState(state saltState, mode string) {
	p.total++
	p.milliseconds += state.Duration
	shade, verdict := color.FgGreen, "Clean"
	if state.Changes.Len() > 0 {
		p.changed++
		shade, verdict = color.FgCyan, "Changed"
	}
	if value.IsNone(state.Result) {
		p.pending++
		shade, verdict = color.FgHiYellow, "Differs"
	} else if !value.Truth(state.Result) {
		p.failed++
		shade, verdict = color.FgRed, "Failed"
	}
	if strings.HasSuffix(p.StateOutput, "_id") {
		state.name = state.id
	}
	switch {
	case p.Quiet && verdict == "Clean":
	case mode == "terse", mode == "mixed" && verdict != "Failed", mode == "changes" && verdict == "Clean":
		p.add(shade, "  Name: %s - Function: %s.%s - Result: %s - Started: %s - Duration: %s ms",
			state.name, state.module, state.function, verdict, state.StartTime, value.FormatFloat(state.Duration))
	default:
		p.addBlock(state, shade)
	}
}

func (p *highstatePrinter) addBlock(state saltState, shade color.Attribute) {
	field := func(label, text string) {
		p.add(shade, "%*s: %s", commentIndent-2, label, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", commentIndent)))
	}
	p.add(shade, "----------")
	field("ID", state.id)
	field("Function", state.module+"."+state.function)
	if state.name != state.id {
		p.add(shade, "%*s: %s", commentIndent-2, "Name", state.name)
	}
	field("Result", value.Text(value.OrNone(state.Result)))
	field("Comment", strings.TrimSpace(state.Comment))
	if state.StartTime != "" {
		field("Started", state.StartTime)
		field("Duration", value.FormatFloat(state.Duration)+" ms")
	}
	field("Changes", "  ")
	if state.Changes.Len() > 0 {
		p.lines = append(p.lines, p.nested(state.Changes, commentIndent))
	}
	if len(state.Warnings) > 0 {
		p.withWarnings++
		field("Warnings", strings.Join(state.Warnings, "\n"))
	}
}

func (p *highstatePrinter) addSummary() {
	width := len("Succeeded: ")
	if largest := max(p.total-p.failed-p.pending, p.failed, p.pending); largest > 0 {
		width += len(strconv.Itoa(largest))
	}
	count := func(label string, number int) string {
		return fmt.Sprintf("%s: %*d", label, width-len(label)-2, number)
	}
	var details []string
	if p.pending > 0 {
		details = append(details, "unchanged="+strconv.Itoa(p.pending))
	}
	if p.changed > 0 {
		details = append(details, "changed="+strconv.Itoa(p.changed))
	}
	succeeded, failedShade := count("Succeeded", p.total-p.failed), color.FgCyan
	if len(details) > 0 {
		succeeded += " (" + strings.Join(details, ", ") + ")"
	}
	if p.failed > 0 {
		failedShade = color.FgRed
	}
	rule := strings.Repeat("-", width)
	p.add(color.FgCyan, "\nSummary for %s\n%s", p.label(), rule)
	p.add(color.FgGreen, "%s", succeeded)
	p.add(failedShade, "%s", count("Failed", p.failed))
	if p.withWarnings > 0 {
		p.add(color.FgHiRed, "%s", count("Warnings", p.withWarnings))
	}
	p.add(color.FgCyan, "%s\nTotal states run: %*d", rule, width-7, p.total)
	duration, unit := p.milliseconds, "ms"
	if duration > 999 {
		duration, unit = duration/1000, "s"
	}
	p.add(color.FgCyan, "Total run time: %*.3f %s", width-5, duration, unit)
}
