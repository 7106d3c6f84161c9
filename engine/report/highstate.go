package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	heading                                       saltShade
	lines                                         []string
	total, failed, pending, changed, withWarnings int
	milliseconds                                  float64
}

func (o Outputter) highstate(answer value.Value) (string, error) {
	o.StateOutput = strings.ToLower(cmp.Or(o.StateOutput, "full"))
	mode := strings.TrimSuffix(o.StateOutput, "_id")
	if !slices.Contains([]string{"full", "terse", "mixed", "changes", "filter"}, mode) {
		return "", fmt.Errorf("the state output %s is %w; use full, terse, mixed, changes or filter", o.StateOutput, args.ErrUnsupported)
	}
	p := &highstatePrinter{Outputter: o, heading: saltGreen}
	switch answer := answer.(type) {
	case *value.List:
		p.heading = saltLightRed
		p.add(saltLightRed, 4, "Data failed to compile:")
		for _, message := range answer.Items {
			p.add(saltLightRed, 0, "----------\n    %s", value.Text(message))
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
		p.add(saltGreen, 0, "    %s", value.Text(answer))
	}
	return o.Palette.paintAsSalt(p.heading, o.label()+":") + "\n" + strings.Join(p.lines, "\n") + "\n", nil
}

func parseSaltState(tag string, data value.Value) (saltState, bool) {
	var state saltState
	fields, isMapping := data.(*value.Dict)
	parts := strings.Split(tag, "_|-")
	if err := args.Pick(&state, fields); err != nil || !isMapping || len(parts) < 4 {
		return state, false
	}
	state.module, state.id, state.name, state.function = parts[0], parts[1], parts[2], parts[len(parts)-1]
	return state, true
}

func (p *highstatePrinter) add(shade saltShade, indent int, format string, operands ...any) {
	p.lines = append(p.lines, strings.Repeat(" ", indent)+p.Palette.paintAsSalt(shade, Printable(fmt.Sprintf(format, operands...))))
}

func (p *highstatePrinter) addState(state saltState, mode string) {
	p.total++
	p.milliseconds += state.Duration
	shade, verdict := saltGreen, "Clean"
	if state.Changes.Len() > 0 {
		p.changed++
		shade, verdict = saltCyan, "Changed"
	}
	if value.IsNone(state.Result) {
		p.pending++
		p.heading, shade, verdict = saltLightYellow, saltLightYellow, "Differs"
	} else if !value.Truth(state.Result) {
		p.failed++
		p.heading, shade, verdict = saltRed, saltRed, "Failed"
	}
	if strings.HasSuffix(p.StateOutput, "_id") {
		state.name = state.id
	}
	filtered := func(results []string) bool {
		return mode == "filter" && slices.Contains(strings.Split(strings.Join(results, ","), ","), value.Text(value.OrNone(state.Result)))
	}
	switch {
	case p.Quiet && verdict == "Clean", filtered(p.Exclude) && !filtered(p.Terse):
	case mode == "terse", mode == "mixed" && verdict != "Failed", mode == "changes" && verdict == "Clean", filtered(p.Terse):
		p.add(shade, 1, " Name: %s - Function: %s.%s - Result: %s - Started: %s - Duration: %s ms",
			state.name, state.module, state.function, verdict, state.StartTime, value.FormatFloat(state.Duration))
	default:
		p.addBlock(state, shade)
	}
}

func (p *highstatePrinter) addBlock(state saltState, shade saltShade) {
	field := func(label, text string) {
		p.add(shade, 4, "%8s: %s", label, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", commentIndent)))
	}
	p.add(shade, 0, "----------")
	field("ID", state.id)
	field("Function", state.module+"."+state.function)
	if state.name != state.id {
		p.add(shade, 4, "    Name: %s", state.name)
	}
	field("Result", value.Text(value.OrNone(state.Result)))
	field("Comment", strings.TrimSpace(state.Comment))
	if state.StartTime != "" {
		field("Started", state.StartTime)
		field("Duration", value.FormatFloat(state.Duration)+" ms")
	}
	changes := "     Changes:   "
	if state.Changes.Len() > 0 {
		changes += "\n" + p.changes(state.Changes)
	}
	p.lines = append(p.lines, p.Palette.paintAsSalt(shade, changes))
	if len(state.Warnings) > 0 {
		p.withWarnings++
		p.add(saltLightRed, 3, " Warnings: %s", fill(strings.Join(state.Warnings, " ")))
	}
}

// changes shows those of an orchestration's step as the runs of its nodes.
func (p *highstatePrinter) changes(changes *value.Dict) string {
	byNode, _ := changes.Field("ret").(*value.Dict)
	if changes.Field("out") != value.Str("highstate") || byNode.Len() == 0 {
		return p.nested(changes, commentIndent)
	}
	var indented []string
	for name, run := range byNode.All() {
		inner := p.Outputter
		inner.Node = Printable(value.Text(name))
		text, _ := inner.highstate(run) // its one fault is a mode, which this printer has too
		for _, line := range lines(text) {
			indented = append(indented, strings.Repeat(" ", commentIndent)+line)
		}
	}
	return strings.Join(indented, "\n")
}

// fill breaks text into lines that start at commentIndent and end by column 80.
func fill(text string) string {
	var filled []string
	for _, word := range strings.Fields(text) {
		if last := len(filled) - 1; last >= 0 && commentIndent+len(filled[last])+1+len(word) <= 80 {
			filled[last] += " " + word
		} else {
			filled = append(filled, word)
		}
	}
	return strings.Join(filled, "\n"+strings.Repeat(" ", commentIndent))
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
		details = append(details, p.Palette.paintAsSalt(saltLightYellow, "unchanged="+strconv.Itoa(p.pending)))
	}
	if p.changed > 0 {
		details = append(details, p.Palette.paintAsSalt(saltGreen, "changed="+strconv.Itoa(p.changed)))
	}
	succeeded, failedShade := p.Palette.paintAsSalt(saltGreen, count("Succeeded", p.total-p.failed)), saltCyan
	if len(details) > 0 {
		succeeded += " (" + strings.Join(details, ", ") + ")"
	}
	if p.failed > 0 {
		failedShade = saltRed
	}
	rule := strings.Repeat("-", width)
	p.add(saltCyan, 0, "\nSummary for %s\n%s", p.label(), rule)
	p.lines = append(p.lines, succeeded)
	p.add(failedShade, 0, "%s", count("Failed", p.failed))
	if p.withWarnings > 0 {
		p.add(saltLightRed, 0, "%s", count("Warnings", p.withWarnings))
	}
	p.add(saltCyan, 0, "%s\nTotal states run: %*d", rule, width-7, p.total)
	duration, unit := p.milliseconds, "ms"
	if duration > 999 {
		duration, unit = duration/1000, "s"
	}
	p.add(saltCyan, 0, "Total run time: %*.3f %s", width-5, duration, unit)
}
