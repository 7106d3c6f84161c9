package diff

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fatih/color"

	"gosalt/engine/report"
	"gosalt/internal/diag/phrase"
)

// Layout says how much of a report to write out.
type Layout struct {
	// Verbose writes all nodes, variants and lines.
	Verbose bool
	Colour  bool
}

// What a report that is not verbose shows of a topic of the summary, of a list of nodes, of an item's variants,
// of something new, and of a change.
const (
	mostInSummary    = 8
	mostNodes        = 6
	mostVariants     = 3
	mostAddedLines   = 6
	mostChangedLines = 40
)

func (l Layout) most(limit int) int {
	if l.Verbose {
		return math.MaxInt
	}
	return limit
}

func (l Layout) paint(shade color.Attribute, text string) string {
	if l.Colour && shade != color.Reset {
		return fmt.Sprintf("\x1b[%dm%s\x1b[0m", shade, text)
	}
	return text
}

// Text returns the report for a terminal, without its faults.
func (l Layout) Text(r *Report) string {
	var out strings.Builder
	out.WriteString(l.paint(color.Bold, r.Verdict()) + "\n")
	for _, line := range l.summary(r) {
		out.WriteString("  " + report.Printable(line) + "\n")
	}
	for _, found := range r.Check.Findings {
		out.WriteString("\n" + report.Printable(r.Check.Describe(found)) + "\n")
	}
	for _, group := range r.Groups {
		out.WriteString("\n" + l.paint(color.Bold, report.Printable(l.groupTitle(group))) + "\n")
		for _, item := range group.Items {
			title := report.Printable(oneLine(item.Title()))
			out.WriteString("  " + l.paint(shadeOf(title), title))
			if source := item.Source(); source != "" {
				out.WriteString("  " + l.paint(color.Faint, report.Printable(source)))
			}
			out.WriteString("\n")
			for _, line := range l.details(item, mostChangedLines) {
				out.WriteString("      " + l.paint(shadeOf(line), report.Printable(line)) + "\n")
			}
		}
	}
	if len(r.Gaps) > 0 {
		out.WriteString("\n" + l.paint(color.Bold, "Not compared") + "\n")
	}
	for _, gap := range r.Gaps {
		out.WriteString("  " + report.Printable(strings.Join(l.gapLines(gap), "\n  ")) + "\n")
	}
	if len(r.Groups)+len(r.Check.Findings)+len(r.Gaps) > 0 {
		out.WriteString("\n" + r.Verdict() + "\n")
	}
	return out.String()
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }

func (l Layout) summary(r *Report) (lines []string) {
	for _, topic := range r.Summary() {
		lines = append(lines, topic.Label+": "+oneLine(phrase.Some(topic.Items, l.most(mostInSummary))))
	}
	return lines
}

func (l Layout) gapLines(gap *Gap) []string {
	title := oneLine(gap.Subject)
	if len(gap.Nodes) > 0 {
		title += " on " + phrase.Some(gap.Nodes, l.most(mostVariants))
	}
	return []string{title, "    " + gap.Reason}
}

func (l Layout) groupTitle(group *Group) string {
	return phrase.Count(len(group.Nodes), "node") + ": " + phrase.Some(group.Nodes, l.most(mostNodes))
}

func shadeOf(line string) color.Attribute {
	switch {
	case strings.HasPrefix(line, "+"):
		return color.FgGreen
	case strings.HasPrefix(line, "-"):
		return color.FgRed
	case strings.HasPrefix(line, "~"), strings.HasPrefix(line, "!"):
		return color.FgYellow
	case strings.HasPrefix(line, "@"), strings.HasPrefix(line, "#"):
		return color.FgCyan
	}
	return color.Reset
}

// details returns the lines below an item's title.
func (l Layout) details(item *Item, mostLines int) []string {
	variants, most := l.most(mostVariants), l.most(mostLines)
	if item.Action == Added || item.Action == Removed {
		variants, most = l.most(1), l.most(min(mostLines, mostAddedLines))
	}
	isCited := item.Source() != ""
	var lines []string
	for i, variant := range item.Variants {
		if i == variants {
			return append(lines, "# and "+phrase.Count(len(item.Variants)-i, "other variant")+" (-v shows all)")
		}
		if !isCited && len(variant.Places) > 0 {
			lines = append(lines, l.placeLines(variant)...)
		} else if len(item.Variants) > 1 {
			lines = append(lines, "# on "+phrase.Some(variant.Nodes, l.most(mostVariants)))
		}
		own := slices.Collect(strings.Lines(variant.Detail))
		if len(own)-1 > most {
			own = append(own[:most], fmt.Sprintf("# and %d more lines", len(own)-most))
		}
		for _, line := range own {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

func (l Layout) placeLines(variant *Variant) (lines []string) {
	for i, place := range variant.Places {
		if i == l.most(mostNodes) {
			return append(lines, "# and "+phrase.Count(len(variant.Places)-i, "other place"))
		}
		lines = append(lines, "# on "+phrase.Some(place.Nodes, l.most(mostVariants))+"  "+place.Source)
	}
	return lines
}
