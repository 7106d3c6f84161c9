package jinja

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/flosch/pongo2/v6"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// This file is all that knows of pongo2. A template's structure is written out as a skeleton of
// empty tags, which pongo2 parses into its tree. A first run over that tree links each tag to its
// statements, and from then on pongo2 runs each body. Text and expressions stay out of the skeleton,
// since pongo2's lexer ends at byte 0x01 and its tags take no line breaks.
const (
	// plainTag stands for statements without a body. With parentTag, the last of them has bodies,
	// which siblingTag separates and endTag ends.
	plainTag   = "gs_do"
	parentTag  = "gs_in"
	siblingTag = "gs_or"
	endTag     = "gs_end"

	queueKey = "queue"
)

// statement is a compiled piece of a template.
type statement func(*frame) error

// group is what one tag stands for: statements in a row, of which only the last may have bodies.
type group struct {
	statements []statement
	bodies     []*body
}

// body is the content of a template, or of one branch of a statement.
type body struct {
	groups []*group
	nodes  *pongo2.NodeWrapper
	// hidden names the variables that it must not take from outside; see hideClaimed.
	hidden []value.Value
	// branch is its number among the Branches of source, or 0.
	source *diag.Source
	branch int
}

// add appends a statement, with the bodies that it runs.
func (b *body) add(run statement, bodies ...*body) {
	if len(b.groups) == 0 || b.groups[len(b.groups)-1].bodies != nil {
		b.groups = append(b.groups, &group{})
	}
	last := b.groups[len(b.groups)-1]
	last.statements, last.bodies = append(last.statements, run), bodies
}

// run executes the body. The frame travels as pongo2's writer, which saves a context map for each scope.
func (b *body) run(f *frame) error {
	f.coverage.record(b.source, b.branch)
	for _, name := range b.hidden {
		f.scope.Hide(name)
	}
	if fault := b.nodes.Execute(nil, frameWriter{f}); fault != nil {
		return fault.OrigError
	}
	return nil
}

type frameWriter struct{ *frame }

func (w frameWriter) Write(data []byte) (int, error) { return w.WriteString(string(data)) }

func (w frameWriter) WriteString(text string) (int, error) {
	return len(text), w.out.write(text, w.page.template.source.At(0))
}

// registerTags fills pongo2's table, which is global and has no lock.
var registerTags = sync.OnceValue(func() error {
	return errors.Join(pongo2.RegisterTag(plainTag, parsePlain), pongo2.RegisterTag(parentTag, parseParent))
})

// StockSet returns a set for templates in pongo2's own language, in which gosalt's tags do not exist.
func StockSet(loader pongo2.TemplateLoader) (*pongo2.TemplateSet, error) {
	if err := registerTags(); err != nil {
		return nil, err
	}
	set := pongo2.NewSet("stock", loader)
	return set, errors.Join(set.BanTag(plainTag), set.BanTag(parentTag))
}

// host has pongo2 build the tree of root.
func host(root *body) error {
	if err := registerTags(); err != nil {
		return err
	}
	var outline skeleton
	outline.add(&group{bodies: []*body{root}})
	// A set is not safe for concurrent parsing. Its loader is never asked, as no tag names a file.
	tree, err := pongo2.NewSet("jinja", pongo2.DefaultLoader).FromString(outline.text.String())
	if err != nil {
		return err
	}
	return tree.ExecuteWriterUnbuffered(pongo2.Context{queueKey: &outline}, io.Discard)
}

// skeleton is the text for pongo2, and the group of each of its tags, in order.
type skeleton struct {
	text  strings.Builder
	queue []*group
}

func (s *skeleton) add(g *group) {
	s.queue = append(s.queue, g)
	if g.bodies == nil {
		s.text.WriteString("{%" + plainTag + "%}")
		return
	}
	s.text.WriteString("{%" + parentTag + "%}")
	for i, branch := range g.bodies {
		if i > 0 {
			s.text.WriteString("{%" + siblingTag + "%}")
		}
		for _, inner := range branch.groups {
			s.add(inner)
		}
	}
	s.text.WriteString("{%" + endTag + "%}")
}

// node is a tag in pongo2's tree.
type node struct {
	branches   []*pongo2.NodeWrapper
	statements []statement
}

func parsePlain(*pongo2.Parser, *pongo2.Token, *pongo2.Parser) (pongo2.INodeTag, *pongo2.Error) {
	return &node{}, nil
}

func parseParent(document *pongo2.Parser, _ *pongo2.Token, _ *pongo2.Parser) (pongo2.INodeTag, *pongo2.Error) {
	parent := &node{}
	for {
		branch, _, fault := document.WrapUntilTag(siblingTag, endTag)
		if fault != nil {
			return nil, fault
		}
		parent.branches = append(parent.branches, branch)
		if branch.Endtag == endTag {
			return parent, nil
		}
	}
}

func (n *node) Execute(ctx *pongo2.ExecutionContext, writer pongo2.TemplateWriter) *pongo2.Error {
	running, ok := writer.(frameWriter)
	if !ok {
		return n.link(ctx, writer)
	}
	for _, run := range n.statements {
		if err := run(running.frame); err != nil {
			return &pongo2.Error{OrigError: err}
		}
	}
	return nil
}

// link takes the next group, because pongo2 gives a tag's parser no way to reach it.
func (n *node) link(ctx *pongo2.ExecutionContext, writer pongo2.TemplateWriter) *pongo2.Error {
	outline := ctx.Public[queueKey].(*skeleton)
	own := outline.queue[0]
	outline.queue, n.statements = outline.queue[1:], own.statements
	for i, branch := range n.branches {
		own.bodies[i].nodes, own.bodies[i].groups = branch, nil
		if fault := branch.Execute(ctx, writer); fault != nil {
			return fault
		}
	}
	return nil
}
