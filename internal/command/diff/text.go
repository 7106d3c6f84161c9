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

// What a report that is not verbose shows of a list of nodes, of an item's variants, of something new,
// and of a change.
const (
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
	for _, group := range r.Groups {
		out.WriteString(l.paint(color.Bold, report.Printable(l.groupTitle(group))) + "\n")
		for _, item := range group.Items {
			title := report.Printable(strings.ReplaceAll(item.Title(), "\n", `\n`))
			out.WriteString("  " + l.paint(shadeOf(title), title))
			if source := item.Variants[0].Source; source.Known() {
				out.WriteString("  " + l.paint(color.Faint, report.Printable(source.String())))
			}
			out.WriteString("\n")
			for _, line := range l.details(item) {
				out.WriteString("      " + l.paint(shadeOf(line), report.Printable(line)) + "\n")
			}
		}
		out.WriteString("\n")
	}
	return out.String() + r.Verdict() + "\n"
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
func (l Layout) details(item *Item) []string {
	variants, most := l.most(mostVariants), l.most(mostChangedLines)
	if item.Action == Added || item.Action == Removed {
		variants, most = l.most(1), l.most(mostAddedLines)
	}
	var lines []string
	for i, variant := range item.Variants {
		if i == variants {
			return append(lines, "# and "+phrase.Count(len(item.Variants)-i, "other variant")+" (-v shows all)")
		}
		if len(item.Variants) > 1 {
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

// Markdown returns the report for a pull request. All of the users' text stands in code blocks.
func (l Layout) Markdown(r *Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### gosalt diff: %s\n", r.Verdict())
	if len(r.Faults) > 0 {
		var lines []string
		for _, fault := range r.Faults {
			lines = append(lines, fault.Error())
		}
		out.WriteString("\n#### Errors\n\n" + fenced("text", lines))
	}
	for i, group := range r.Groups {
		lines := []string{"# " + phrase.Some(group.Nodes, l.most(mostNodes))}
		for _, item := range group.Items {
			title := item.Title()
			if source := item.Variants[0].Source; source.Known() {
				title += "  (" + source.String() + ")"
			}
			lines = append(lines, "", title)
			for _, line := range l.details(item) {
				// The mark must stay in the first column to get its colour.
				if mark := line[:min(len(line), 1)]; strings.ContainsAny(mark, "+- ") {
					lines = append(lines, mark+"     "+line[len(mark):])
				} else {
					lines = append(lines, "      "+line)
				}
			}
		}
		open := ""
		if i == 0 {
			open = " open"
		}
		fmt.Fprintf(&out, "\n<details%s><summary>%s on %s</summary>\n\n%s\n</details>\n",
			open, phrase.Count(len(group.Items), "change"), phrase.Count(len(group.Nodes), "node"), fenced("diff", lines))
	}
	return out.String()
}

// fenced uses a fence that is longer than any in the text.
func fenced(language string, lines []string) string {
	text, longest := report.Printable(strings.Join(lines, "\n")), 2
	for run := range strings.FieldsFuncSeq(text, func(char rune) bool { return char != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}
