package diff

import (
	"fmt"
	"strings"

	"gosalt/engine/report"
	"gosalt/internal/diag/phrase"
)

const (
	// commentSize leaves room for a few words of the job's own within the 65,536 characters of a comment on GitHub.
	commentSize = 64000
	// mostInLine keeps one line of minified text from taking all the room.
	mostInLine = 400
)

// section is a folded block of entries, each of some lines.
type section struct {
	// title holds none of the users' text.
	title, language string
	entries         [][]string
}

// Markdown returns the report for a pull request. All of the users' text stands in code blocks. Unless it is verbose, it
// fits one comment: first each change gets fewer lines, and then the last ones go.
func (l Layout) Markdown(r *Report) (text string) {
	for _, mostLines := range []int{mostChangedLines, mostAddedLines, 0} {
		var left int
		text, left = l.fitted(r, l.sections(r, mostLines))
		if left == 0 {
			break
		}
	}
	return text
}

// fitted also returns how many entries found no room.
func (l Layout) fitted(r *Report, sections []section) (text string, left int) {
	text = "### gosalt diff: " + r.Verdict() + "\n"
	if summary := l.summary(r); len(summary) > 0 {
		text += "\n" + fenced("text", l.clipped(summary))
	}
	var out strings.Builder
	out.WriteString(text)
	for i, own := range sections {
		const frame = 4*mostInLine + 200 // the tags, the longest fences and the closing note
		room := l.most(commentSize) - out.Len() - frame
		var lines []string
		for _, entry := range own.entries {
			entry = l.clipped(entry)
			room -= len(strings.Join(entry, "\n")) + 1
			if room < 0 || left > 0 {
				left++
			} else {
				lines = append(lines, entry...)
			}
		}
		open := ""
		if i == 0 {
			open = " open"
		}
		if len(lines) > 0 {
			fmt.Fprintf(&out, "\n<details%s><summary>%s</summary>\n\n%s\n</details>\n", open, own.title, fenced(own.language, lines))
		}
	}
	if left > 0 {
		fmt.Fprintf(&out, "\nA comment has no room for %d more. `--output html` shows all.\n", left)
	}
	return out.String(), left
}

func (l Layout) sections(r *Report, mostLines int) (sections []section) {
	faults := section{title: "New findings", language: "text"}
	for _, fault := range r.Faults {
		faults.entries = append(faults.entries, strings.Split(fault.Error(), "\n"))
	}
	for _, found := range r.Check.Findings {
		faults.entries = append(faults.entries, strings.Split(r.Check.Describe(found), "\n"))
	}
	if len(faults.entries) > 0 {
		sections = append(sections, faults)
	}
	for _, group := range r.Groups {
		own := section{title: phrase.Count(len(group.Items), "change") + " on " + phrase.Count(len(group.Nodes), "node"), language: "diff"}
		for _, item := range group.Items {
			own.entries = append(own.entries, l.itemLines(item, mostLines))
		}
		own.entries[0] = append([]string{"# " + phrase.Some(group.Nodes, l.most(mostNodes))}, own.entries[0]...)
		sections = append(sections, own)
	}
	gaps := section{title: "Not compared", language: "text"}
	for _, gap := range r.Gaps {
		gaps.entries = append(gaps.entries, l.gapLines(gap))
	}
	return append(sections, gaps)
}

func (l Layout) itemLines(item *Item, mostLines int) []string {
	title := oneLine(item.Title())
	if source := item.Source(); source != "" {
		title += "  (" + source + ")"
	}
	if mostLines == 0 {
		return []string{title}
	}
	lines := []string{"", title}
	for _, line := range l.details(item, mostLines) {
		// The mark must stay in the first column to get its colour.
		if mark := line[:min(len(line), 1)]; strings.ContainsAny(mark, "+- ") {
			lines = append(lines, mark+"     "+line[len(mark):])
		} else {
			lines = append(lines, "      "+line)
		}
	}
	return lines
}

func (l Layout) clipped(lines []string) []string {
	clipped := make([]string, len(lines))
	for i, line := range lines {
		clipped[i] = report.Printable(line)
		if most := l.most(mostInLine); len(clipped[i]) > most {
			clipped[i] = strings.ToValidUTF8(clipped[i][:most], "") + "…"
		}
	}
	return clipped
}

// fenced uses a fence that is longer than any in the text.
func fenced(language string, lines []string) string {
	text, longest := strings.Join(lines, "\n"), 2
	for run := range strings.FieldsFuncSeq(text, func(char rune) bool { return char != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}
