package render

import (
	"context"
	"fmt"
	"regexp"
	"sync"

	"github.com/flosch/pongo2/v6"
)

// The limits of one rendering by stock pongo2, whose loops are slower than Jinja's.
const (
	maxStockSteps = 200_000
	maxStockDepth = 300
)

// stockMeter counts loop passes and macro calls. pongo2 has no hook for either, so its functions are
// written into the template.
type stockMeter struct {
	ctx          context.Context
	steps, depth int
	// err is kept because each macro on the way out wraps it again.
	err error
}

// stockTags matches whatever is not plain text, with the name of a tag and the marks that trim around it.
var stockTags = sync.OnceValue(func() *regexp.Regexp {
	const inside = `(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[^"'\n])*?`
	return regexp.MustCompile(`\{% verbatim %\}(?s:.*?)(?:\{% endverbatim %\}|$)|\{#.*?#\}|\{\{` + inside + `\}\}|\{%(-?)\s*(\w+)` + inside + `(-?)%\}`)
})

// metered returns a template that reports to a stockMeter. Its lines and its output stay as they are.
func metered(text string) string {
	return stockTags().ReplaceAllStringFunc(text, func(tag string) string {
		parts := stockTags().FindStringSubmatch(tag)
		switch trimsBefore, name, trimsAfter := parts[1], parts[2], parts[3]; name {
		case "for":
			return tag + "{{ gosalt_step(0) " + trimsAfter + "}}"
		case "macro":
			return tag + "{{ gosalt_step(1) " + trimsAfter + "}}"
		case "endmacro":
			return "{{" + trimsBefore + " gosalt_return() }}" + tag
		}
		return tag
	})
}

func (m *stockMeter) functions() pongo2.Context {
	return pongo2.Context{"gosalt_step": m.step, "gosalt_return": func() string {
		m.depth--
		return ""
	}}
}

func (m *stockMeter) step(deeper int) (string, error) {
	m.steps, m.depth, m.err = m.steps+1, m.depth+deeper, m.ctx.Err()
	if m.steps > maxStockSteps {
		m.err = fmt.Errorf("the template takes more than the limit of %d loop passes and calls", maxStockSteps)
	} else if m.depth > maxStockDepth {
		m.err = fmt.Errorf("macros call each other deeper than the limit of %d", maxStockDepth)
	}
	return "", m.err
}
