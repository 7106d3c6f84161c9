package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gosalt/engine"
	"gosalt/engine/report"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/value"
)

// Label returns a node's name for a line of text, in quotes unless it is plain.
func Label(name string) string {
	if name == "" || strings.ContainsFunc(name, func(char rune) bool { return !unicode.IsPrint(char) || strings.ContainsRune(` ,:"`, char) }) {
		return strconv.Quote(name)
	}
	return name
}

// Labels lists nodes in order.
func Labels(names []string) string {
	labels := make([]string, len(names))
	for i, name := range slices.Sorted(slices.Values(names)) {
		labels[i] = Label(name)
	}
	return strings.Join(labels, ", ")
}

// Summary collects results for people. It keeps each distinct text once, with the nodes that gave it.
type Summary struct {
	// Text says how states are shown; its Out is not used.
	Text report.Text

	// blocks are what the nodes did, and verdicts their last lines.
	blocks, verdicts map[string]*group
	statuses         map[Status]int
	nodes            int
}

type group struct {
	text  string
	nodes []string
	// rank is the least place that the text had in any node's report.
	rank int
}

func join(groups map[string]*group, text, node string, rank int) {
	if groups[text] == nil {
		groups[text] = &group{text: text, rank: rank}
	}
	joined := groups[text]
	joined.rank = min(joined.rank, rank)
	if len(joined.nodes) == 0 || joined.nodes[len(joined.nodes)-1] != node {
		joined.nodes = append(joined.nodes, node)
	}
}

// Add takes a node's result, and the text of its function's answer, if it has one.
func (s *Summary) Add(result *Result, answer string) {
	if s.blocks == nil {
		s.blocks, s.verdicts, s.statuses = map[string]*group{}, map[string]*group{}, map[Status]int{}
	}
	s.nodes++
	s.statuses[result.Status()]++
	for rank, block := range append(s.describe(result), answer) {
		if block != "" {
			join(s.blocks, block, result.Node, rank)
		}
	}
	join(s.verdicts, s.Verdict(result), result.Node, 0)
}

// describe returns texts that are safe to print.
func (s *Summary) describe(result *Result) []string {
	var blocks []string
	var out strings.Builder
	text := s.Text
	text.Out = &out
	cut := func() {
		blocks = append(blocks, out.String())
		out.Reset()
	}
	for _, state := range result.Results {
		if !state.Blocked {
			text.Result(state)
			cut()
		}
	}
	text.Blocked(result.Results)
	cut()
	text.Unmanaged(result.Unmanaged)
	cut()
	return append(blocks, result.Diagnostics()...)
}

// Diagnostics returns the node's log, warnings and faults, each safe to print.
func (r *Result) Diagnostics() []string {
	var texts []string
	for _, entry := range r.Logs {
		texts = append(texts, report.Printable(entry.LevelName()+": "+entry.Message))
	}
	for _, warning := range r.Warnings {
		texts = append(texts, report.Printable("warning: "+warning.Error()))
	}
	for _, fault := range diag.Split(r.Err) {
		texts = append(texts, report.Printable(fault.Error()))
	}
	return texts
}

// Reason returns the first thing that went wrong on a node, in a few lines that are safe to print, or "".
func (r *Result) Reason() string {
	const shown = 12
	var text strings.Builder
	if i := slices.IndexFunc(r.Results, func(state *engine.Result) bool { return state.Status == engine.Failed }); i >= 0 {
		report.Text{Out: &text}.Result(r.Results[i])
	} else if r.Err != nil {
		text.WriteString(report.Printable(diag.Split(r.Err)[0].Error()))
	}
	lines := slices.Collect(strings.Lines(text.String()))
	return strings.Join(lines[:min(len(lines), shown)], "")
}

// Verdict returns a node's result in a few words, none of which are the node's own.
func (s *Summary) Verdict(result *Result) string {
	status := result.Status()
	switch {
	case len(result.Results) == 0 && result.Retcode != 0:
		return fmt.Sprintf("%s, with status %d", status, result.Retcode)
	case len(result.Results) == 0:
		return string(status)
	case result.Err == nil:
		return s.Text.Counts(result.Outcome, result.Test)
	}
	return fmt.Sprintf("%s after %s", status, s.Text.Counts(result.Outcome, result.Test))
}

// Section returns a heading with texts below it. Only gosalt writes at the margin, so that no node can
// pose as another.
func Section(heading string, texts ...string) string { return heading + ":\n" + Indented(texts...) }

// Indented is the body of a Section.
func Indented(texts ...string) string {
	var out strings.Builder
	for _, text := range texts {
		for line := range strings.Lines(strings.ToValidUTF8(text, "\ufffd")) {
			out.WriteString("  " + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return out.String()
}

// Write prints each set of nodes with what they have in common, the largest first, and then the verdicts.
func (s *Summary) Write(out io.Writer, elapsed time.Duration) error {
	var text strings.Builder
	for _, shared := range byNodes(s.blocks) {
		var texts []string
		for _, block := range shared {
			texts = append(texts, block.text)
		}
		text.WriteString(Section(s.heading(shared[0].nodes), texts...) + "\n")
	}
	for _, verdict := range byNodes(s.verdicts) {
		fmt.Fprintf(&text, "%s: %s\n", s.heading(verdict[0].nodes), verdict[0].text)
	}
	var counts []string
	for _, status := range []Status{OK, Failed, Unreachable, Lost, NotStarted} {
		if s.statuses[status] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", s.statuses[status], status))
		}
	}
	fmt.Fprintf(&text, "%s: %s, in %s\n", phrase.Count(s.nodes, "node"), strings.Join(counts, ", "), elapsed.Round(time.Millisecond))
	_, err := io.WriteString(out, text.String())
	return err
}

func (s *Summary) heading(nodes []string) string {
	const listed = 10
	if len(nodes) == s.nodes && len(nodes) > listed && s.statuses[OK] == s.nodes {
		return "all " + phrase.Count(len(nodes), "node")
	}
	return Labels(nodes)
}

// byNodes puts together the groups that have the same nodes.
func byNodes(groups map[string]*group) [][]*group {
	sets := map[string][]*group{}
	for _, one := range groups {
		slices.Sort(one.nodes)
		key := strings.Join(one.nodes, "\x00")
		sets[key] = append(sets[key], one)
	}
	for _, set := range sets {
		slices.SortFunc(set, func(a, b *group) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.text, b.text)) })
	}
	return slices.SortedFunc(maps.Values(sets), func(a, b []*group) int {
		return cmp.Or(cmp.Compare(len(b[0].nodes), len(a[0].nodes)), slices.Compare(a[0].nodes, b[0].nodes))
	})
}

// Data returns the result as a line of --output json holds it.
func (r *Result) Data() *value.Dict {
	mode := "apply"
	if r.Test {
		mode = "test"
	}
	logs := value.NewList()
	for _, entry := range r.Logs {
		logs.Append(value.NewDict().With("level", value.Str(entry.LevelName())).With("message", value.Str(entry.Message)))
	}
	return report.Data(r.Node, mode, r.Outcome).With("status", value.Str(r.Status())).With("stage", value.Float(r.Stage)).
		With("seconds", value.Float(r.Elapsed.Round(time.Millisecond).Seconds())).With("log", logs)
}

// Findings returns the result's faults, for reports to CI systems. With drift, a change is one too.
func (r *Result) Findings(drift bool) []finding.Finding {
	var findings []finding.Finding
	add := func(code string, severity finding.Severity, faults []*diag.Error) {
		for _, fault := range faults {
			safe := &diag.Error{Cause: errors.New(report.Printable(fault.Error()))}
			findings = append(findings, finding.New(finding.Code(code), severity, safe))
		}
	}
	for _, state := range r.Results {
		fault := []*diag.Error{diag.Errorf(state.Chunk.Pos, "%s: %s", state.Chunk.ID, state.Summary())}
		switch {
		case state.Status == engine.Failed:
			add("state-failed", finding.Error, fault)
		case drift && state.Changed():
			add("state-changed", finding.Error, fault)
		}
	}
	add(strings.ReplaceAll("node-"+string(r.Status()), " ", "-"), finding.Error, diag.Split(r.Err))
	add("run-warning", finding.Warning, r.Warnings)
	return findings
}
