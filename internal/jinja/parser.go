// Package jinja reads and renders templates in Jinja 3.1 with Salt's tags. It scans a template itself,
// has pongo2 build and run the tree of its statements, and leaves expressions to package expr.
package jinja

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// Template is a parsed template. Any number of goroutines may render it at once.
type Template struct {
	source   *diag.Source
	root     *body
	blocks   map[string]*block
	needs    []expr.Need
	branches []Branch
	newline  string
}

// Parse compiles a template. The syntax must be valid.
func Parse(source *diag.Source, syntax Syntax) (*Template, error) {
	p := &parser{scanner: newScanner(source, syntax), template: &Template{source: source, newline: syntax.Newline}, top: &level{}}
	p.level, p.OnRead = p.top, p.noteRead
	p.template.root, _ = p.body(tag{})
	if err := p.Err(); err != nil {
		return nil, err
	}
	p.top.content = p.template.root
	p.hideClaimed()
	p.template.needs = p.Needs
	return p.template, host(p.template.root)
}

type parser struct {
	*scanner
	template *Template
	place    place
	// latest is the tag that was read last.
	latest tag
	// extends is true once an extends tag has been read.
	extends bool
	// level is that of the tag at hand, and top that of the template.
	level, top *level
	mentions   []mention
	// substance counts the statements that are more than blank text.
	substance int
}

// place is what encloses the tag at hand.
type place struct {
	inLoop bool
	// inCapture is true where output goes elsewhere than to the template's own.
	inCapture bool
}

// tag is the start of a statement.
type tag struct {
	name string
	pos  diag.Pos
}

// body reads up to a tag with one of the names, and returns which. The rest of that tag is left unread.
func (p *parser) body(opener tag, ends ...string) (*body, string) {
	defer p.Ascend(p.Descend())
	p.ExpectEnd()
	content := &body{source: p.template.source, branch: p.branch()}
	emit := func(text string, line int) {
		if trimSpace(text) != "" {
			p.substance++
		}
		if text != "" {
			p.Count(line)
			content.add(p.literal(text, line))
		}
	}
	for {
		switch p.next(emit) {
		case variableTag:
			content.add(p.print(p.Pos(), p.Tuple(p.Expression)))
		case blockTag:
			current := tag{pos: p.Pos(), name: p.Name()}
			p.latest = current
			if slices.Contains(ends, current.name) {
				return content, current.name
			}
			if !p.statement(content, current) {
				p.failUnknown(current, opener, ends)
			}
		default:
			if ends != nil {
				p.Fail(diag.Errorf(opener.pos, "'%s' is never closed: '%s' is missing", opener.name, ends[len(ends)-1]).
					Note(fmt.Sprintf("the template ends on line %d", p.line)))
			}
			return content, ""
		}
		p.ExpectEnd()
		p.noteAssigned(!p.Guarded)
		p.substance++
	}
}

// scoped reads a body that has variables of its own.
func (p *parser) scoped(inside place, opener tag, ends ...string) (*body, string) {
	outside, guarded, outer := p.place, p.Guarded, p.level
	own := &level{outer: outer, start: len(p.mentions)}
	if opener.name == "block" {
		own.outer = nil
	}
	p.level = own
	p.noteAssigned(false) // These are its parameters.
	p.place, p.Guarded = inside, false
	p.Accept(":")
	content, end := p.body(opener, ends...)
	own.content, p.place, p.Guarded, p.level = content, outside, guarded, outer
	return content, end
}

// statement reads the statement that a tag starts, and reports whether there is one of that name.
func (p *parser) statement(into *body, opener tag) bool {
	switch opener.name {
	case "if":
		p.ifStatement(into, opener)
	case "for":
		p.forStatement(into, opener)
	case "break", "continue":
		into.add(p.loopControl(opener))
	case "set":
		p.set(into, opener)
	case "do":
		into.add(p.do())
	case "print":
		p.printTag(into)
	case "with":
		into.add(p.with(opener))
	case "filter":
		into.add(p.filterBlock(opener))
	case "autoescape":
		into.add(p.autoescape(opener))
	case "macro":
		into.add(p.macro(opener))
	case "call":
		into.add(p.callBlock(opener))
	case "block":
		into.add(p.block(opener))
	case "extends":
		into.add(p.extendsTag(opener))
	case "include":
		into.add(p.include(opener))
	case "import":
		into.add(p.importTag(opener))
	case "from":
		into.add(p.fromImport(opener))
	case "load_yaml", "load_json", "load_text":
		into.add(p.loadData(opener))
	case "import_yaml", "import_json", "import_text":
		into.add(p.importData(opener))
	case "profile":
		into.add(p.profile(opener))
	default:
		return false
	}
	return true
}

const statementNames = "if for break continue set do print with filter autoescape macro call block extends include import from " +
	"load_yaml load_json load_text import_yaml import_json import_text profile raw"

func (p *parser) failUnknown(found, opener tag, ends []string) {
	closes := strings.HasPrefix(found.name, "end") || found.name == "else" || found.name == "elif"
	switch {
	case !closes:
		known := append(strings.Fields(statementNames), ends...)
		p.Fail(diag.Errorf(found.pos, "there is no tag named '%s'", found.name).Suggest(found.name, slices.Values(known)))
	case ends == nil:
		p.Fail(diag.Errorf(found.pos, "unexpected '%s': no block is open", found.name))
	default:
		p.Fail(diag.Errorf(found.pos, "unexpected '%s': the '%s' on line %d needs its '%s' first",
			found.name, opener.name, opener.pos.Line, ends[len(ends)-1]))
	}
}

// located adds, to a fault on a later line of the tag at hand, the line on which that tag starts.
func (p *parser) located(run expr.Expr) expr.Expr {
	source, first, last := p.template.source, p.tagLine, p.tagEndLine
	if first == last {
		return run
	}
	return func(s *expr.Scope) (value.Value, error) {
		result, err := run(s)
		return result, diag.Each(err, func(fault *diag.Error) {
			if fault.Pos.Source == source && first < int(fault.Pos.Line) && int(fault.Pos.Line) <= last {
				*fault = *fault.Note(fmt.Sprintf("in the tag that starts on line %d", first))
			}
		})
	}
}
