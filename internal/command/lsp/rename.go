package lsp

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// params is the key that holds a model's parameters.
const params = "_param"

// renaming gives a parameter another name.
type renaming struct{ old, fresh string }

// paramOf returns the name of the parameter that a symbol's span holds, if it holds one.
func paramOf(named symbol) (string, bool) {
	steps := strings.Split(named.name, ":")
	if named.kind != keySymbol || len(steps) < 2 || steps[0] != params || named.firstStep > 1 {
		return "", false
	}
	return steps[1], true
}

// paramAt returns where the name of the parameter at the cursor stands.
func (r *request) paramAt() (span, error) {
	named, _ := r.document.symbolAt(r.offset)
	name, isParam := paramOf(named)
	at, isWritten := r.document.find(named.span, name)
	if !isParam || !isWritten {
		return span{}, errors.New("only a parameter below _param can be renamed")
	}
	return at, nil
}

func (r *request) prepareRename() (any, error) {
	at, err := r.paramAt()
	if err != nil {
		return nil, err
	}
	return r.document.rangeOf(at), nil
}

func (r *request) rename() (any, error) {
	at, err := r.paramAt()
	if err != nil {
		return nil, err
	}
	change := renaming{r.document.at(at), r.NewName}
	edit, err := r.plan(change)
	switch {
	case r.snapshot.ctx.Err() != nil:
		return nil, errModified()
	case err != nil:
		return nil, fmt.Errorf("%s is not renamed: %s", change.old, r.root.shorten(err.Error()))
	}
	return edit, nil
}

// plan reads the disk anew, and all nodes.
func (r *request) plan(change renaming) (workspaceEdit, error) {
	edit := workspaceEdit{map[string][]textEdit{}}
	if !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(change.fresh) || builtin.HasMethod(value.NewDict(), change.fresh) {
		return edit, fmt.Errorf("a template could not read %q as pillar._param.NAME; use letters, digits and _, and no name of a method", change.fresh)
	}
	options := r.workspace.Options
	options.Nodes = ""
	before, err := options.openSite(r.ctx, r.snapshot.buffers)
	if err != nil || change.old == change.fresh {
		return edit, err
	}
	renamed := maps.Clone(before.buffers)
	for _, d := range before.mentioning(r.ctx, params, change.old, change.fresh) {
		places, err := change.placesIn(d)
		if err != nil {
			return edit, err
		}
		content := d.content
		for _, at := range slices.Backward(places) {
			content = content[:at.start] + change.fresh + content[at.end:]
			edit.Changes[before.uri(d.path)] = append(edit.Changes[before.uri(d.path)], textEdit{d.rangeOf(at), change.fresh})
		}
		if err := change.checkRest(d, content); err != nil {
			return edit, err
		}
		if len(places) > 0 {
			renamed[d.path] = buffer{text: before.withEndings(d.path, content)}
		}
	}
	after, err := options.openSite(r.ctx, renamed)
	if err != nil {
		return edit, err
	}
	return edit, change.prove(r.ctx, before, after)
}

// withEndings gives content the line endings of a file, which a template may pass on.
func (s *site) withEndings(path, content string) string {
	if written, _ := s.content(path); strings.Contains(written, "\r\n") {
		return strings.ReplaceAll(content, "\n", "\r\n")
	}
	return content
}

func (d *document) faultAt(offset int, format string, operands ...any) error {
	return fmt.Errorf("%s:%d %s", d.path, d.lineOf(offset)+1, fmt.Sprintf(format, operands...))
}

// placesIn returns where the name stands, in order, or why that is not sure.
func (c renaming) placesIn(d *document) (places []span, err error) {
	for _, named := range slices.Concat(d.symbols, d.strays) {
		if err := c.checkComputed(d, named); err != nil {
			return nil, err
		}
	}
	if at, isNamed := d.find(span{0, len(d.content)}, c.old); isNamed && d.purpose == modelFile && !d.isYAML {
		return nil, d.faultAt(at.start, "has it in a file that does not parse")
	}
	for _, named := range d.symbols {
		name, isParam := paramOf(named)
		if isParam && name == c.fresh {
			return nil, d.faultAt(named.start, "has %s already", c.fresh)
		}
		if isParam && name == c.old && named.owner != "" {
			return nil, d.faultAt(named.start, "has it in %s, so that state would change", named.owner)
		}
		if at, isWritten := d.find(named.span, c.old); isParam && name == c.old && isWritten {
			places = append(places, at)
		}
	}
	slices.SortFunc(places, func(a, b span) int { return a.start - b.start })
	if len(places) > 0 && strings.Contains("\n"+d.content, "\nsops:") {
		return nil, d.faultAt(places[0].start, "has it in a file that sops has encrypted")
	}
	return slices.Compact(places), nil
}

func (c renaming) checkComputed(d *document, named symbol) error {
	steps := strings.Split(named.name, ":")
	// Templates often compute the name of a formula's key, and hardly ever that of _param.
	isBelowParams := steps[0] == params || d.purpose == modelFile && pattern.Glob(steps[0], params) || steps[0] == params+"*"
	switch {
	case named.kind != keySymbol || named.defines || !isBelowParams:
	case len(steps) == 1 && !named.continues:
		return d.faultAt(named.start, "takes _param as a whole, or by a computed name")
	case len(steps) > 1 && strings.Contains(steps[0]+steps[1], "*") && (pattern.Glob(steps[1], c.old) || pattern.Glob(steps[1], c.fresh)):
		return d.faultAt(named.start, "computes the name %s, which may be this one", named.name)
	}
	return nil
}

// checkRest looks for the name where no symbol has it, as in Python or in the argument of an unknown function.
func (c renaming) checkRest(d *document, renamed string) error {
	isProse := slices.Contains([]string{".md", ".rst"}, filepath.Ext(d.path))
	if d.purpose == modelFile || d.purpose == otherFile || isProse {
		return nil
	}
	rest := newText(renamed)
	mention := `\b_param\W{1,8}(get\W+)?` + regexp.QuoteMeta(c.old) + `([^\w-]|$)`
	if strings.HasSuffix(d.path, ".py") || strings.HasPrefix(d.content, "#!py") {
		mention += `|pillar.*\b_param\b`
	}
	for _, at := range regexp.MustCompile(mention).FindAllStringIndex(renamed, -1) {
		number := rest.lineOf(at[0])
		if line := rest.at(rest.trim(rest.line(number))); !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "{#") {
			return d.faultAt(d.starts[number], "may read it in a way that gosalt cannot follow")
		}
	}
	return nil
}
