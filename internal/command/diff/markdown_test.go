package diff

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func reportOfFiles(nodes, files int, line string) *Report {
	report := &Report{}
	outcomes := make([]outcome, nodes)
	for node := range outcomes {
		report.Nodes = append(report.Nodes, fmt.Sprint("web", node))
		for file := range files {
			heading := Heading{File, Changed, fmt.Sprintf("/etc/%d/%d", node, file)}
			outcomes[node].changes = append(outcomes[node].changes, Change{Heading: heading, Detail: strings.Repeat("+"+line+"\n", 30)})
		}
	}
	report.group(outcomes)
	return report
}

func TestMarkdownFitsAComment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Repeat(rapid.SampledFrom([]string{"a", "`", "é", "\x01"}).Draw(t, "char"), rapid.IntRange(0, 600).Draw(t, "length"))
		text := Layout{}.Markdown(reportOfFiles(rapid.IntRange(1, 10).Draw(t, "nodes"), rapid.IntRange(1, 10).Draw(t, "files"), line))
		assert.LessOrEqual(t, len(text), commentSize)
		assert.True(t, utf8.ValidString(text))
		assert.Equal(t, strings.Count(text, "<details"), strings.Count(text, "</details>"))
	})
}

func TestMarkdownGivesUpLinesBeforeChanges(t *testing.T) {
	line := strings.Repeat("a", 70)
	some := Layout{}.Markdown(reportOfFiles(1, 100, line))
	assert.Contains(t, some, "~ file /etc/0/99\n+     aaa")
	assert.Contains(t, some, "# and 24 more lines")

	many := reportOfFiles(2000, 2, line)
	assert.LessOrEqual(t, len(Layout{}.Markdown(many)), commentSize)
	assert.Regexp(t, `(?s)^### gosalt diff: 2000 of 2000 nodes changed.*no room for \d+ more`, Layout{}.Markdown(many))
	assert.Contains(t, Layout{Verbose: true}.Markdown(many), "~ file /etc/1999/1\n")
}
