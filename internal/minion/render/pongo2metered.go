package render

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
)

// maxTagTokens bounds the recursion of pongo2's parser within one tag.
const maxTagTokens = 2 * expr.MaxNesting

// stockOpening finds the end of plain text, and stockToken the next token of a tag, as pongo2's lexer does.
var (
	stockOpening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{% verbatim %\}|\{#|\{[{%]-?`) })
	stockToken   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([ \t\r]*)("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|-?[}%]\}|\|\||[^\n])`)
	})
)

// metering rewrites one template.
type metering struct {
	rest   string
	out    strings.Builder
	tokens int
	// open holds the length of out at the start of each block that has not ended.
	open []int
}

// metered returns a template that reports to a stockMeter. Its lines and its output stay as they are.
func metered(source *diag.Source) (string, error) {
	m := &metering{rest: source.Text}
	for {
		span := stockOpening().FindStringIndex(m.rest)
		if span == nil {
			return m.finish(len(source.Text)), nil
		}
		m.out.WriteString(m.take(span[0]))
		if err := m.piece(m.take(span[1] - span[0])); err != nil {
			read := source.Text[:len(source.Text)-len(m.rest)]
			return "", diag.At(source.At(1+strings.Count(read, "\n")), err)
		}
	}
}

// finish counts the whole text, for each time that it is included. The call stands before any last braces,
// which would otherwise open it.
func (m *metering) finish(size int) string {
	text := strings.TrimRight(m.rest, "{")
	return m.out.String() + text + ending("", 0, size) + m.rest[len(text):]
}

func (m *metering) take(size int) string {
	taken := m.rest[:size]
	m.rest = m.rest[size:]
	return taken
}

func (m *metering) piece(opening string) error {
	switch opening {
	case "{% verbatim %}":
		return m.copyThrough(opening, "{% endverbatim %}")
	case "{#":
		return m.copyThrough(opening, "#}")
	}
	tag, err := m.readTag(opening)
	if err != nil {
		return err
	}
	tag.meter()
	m.writeTag(tag)
	if len(m.open) > expr.MaxNesting {
		return fmt.Errorf("blocks are nested deeper than the limit of %d", expr.MaxNesting)
	}
	return nil
}

func (m *metering) copyThrough(opening, closing string) error {
	end := strings.Index(m.rest, closing)
	if end < 0 {
		return fmt.Errorf("%s lacks its %s", opening, closing)
	}
	m.out.WriteString(opening + m.take(end+len(closing)))
	return nil
}

func (m *metering) readTag(opening string) (*stockTag, error) {
	tag := &stockTag{words: []string{opening}, blanks: []string{""}}
	for {
		parts := stockToken().FindStringSubmatch(m.rest)
		m.tokens++
		switch {
		case parts == nil:
			return nil, fmt.Errorf("%s is not closed on its line", opening)
		case len(tag.words) > maxTagTokens || m.tokens > expr.MaxTokens:
			return nil, fmt.Errorf("the template has more names and operators than the limit of %d in a tag, or %d in all", maxTagTokens, expr.MaxTokens)
		case strings.HasPrefix(parts[2], ownPrefix):
			return nil, fmt.Errorf("names that start with %s are reserved", ownPrefix)
		}
		m.take(len(parts[0]))
		tag.blanks = append(tag.blanks, parts[1])
		tag.words = append(tag.words, parts[2])
		if closing := strings.TrimPrefix(parts[2], "-"); closing == "}}" || closing == "%}" {
			return tag, nil
		}
	}
}

// writeTag puts the meter's calls around a tag, with the tag's own marks for trimming.
func (m *metering) writeTag(tag *stockTag) {
	name := tag.name()
	trimsBefore := tag.words[0][2:]
	trimsAfter := strings.TrimRight(tag.words[len(tag.words)-1], "%}")
	deeper := 0
	if name == "macro" || name == "endmacro" {
		deeper = 1
	}
	switch {
	case name == "lorem":
		const perParagraph = 1000
		count, _ := strconv.Atoi(tag.word(2)) // a missing count is small, and one out of range comes back as the largest
		m.out.WriteString(ending(trimsBefore, 0, min(count, expr.MaxText/perParagraph+1)*perParagraph))
	case isBlock(name):
		m.open = append(m.open, m.out.Len())
	case strings.HasPrefix(name, "end") && len(m.open) > 0:
		if name == "endfor" || name == "endmacro" {
			m.out.WriteString(ending(trimsBefore, deeper, m.out.Len()-m.open[len(m.open)-1]))
		}
		m.open = m.open[:len(m.open)-1]
	}
	m.out.WriteString(tag.String())
	if name == "for" || name == "macro" {
		fmt.Fprintf(&m.out, "{{ %sstep(%d) %s}}", ownPrefix, deeper, trimsAfter)
	}
}

func ending(trims string, deeper, size int) string {
	return fmt.Sprintf("{{%s %send(%d, %d) }}", trims, ownPrefix, deeper, size)
}

func isBlock(tag string) bool {
	return slices.Contains([]string{
		"autoescape", "block", "comment", "filter", "for", "if", "ifchanged", "ifequal", "ifnotequal", "macro", "spaceless", "with",
	}, tag)
}
