package jinja

import (
	"context"
	"sync"

	"gosalt/internal/diag"
)

// Branch is a part of a template that may not run: the body of an if, elif, else, for or macro.
type Branch struct {
	Tag string
	Pos diag.Pos
	// number tells apart the branches of one line.
	number int
}

// Coverage records which templates and branches have run. The zero Coverage is empty, and any number of
// renderings may share one.
type Coverage struct {
	reached sync.Map
}

// reach is a file by its name, or with a number above 0 one of its branches.
type reach struct {
	file   string
	number int
}

type coverageKey struct{}

// Watch returns a context whose renderings are recorded.
func (c *Coverage) Watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, coverageKey{}, c)
}

// Rendered reports whether the file of that name has run.
func (c *Coverage) Rendered(file string) bool { return c.has(reach{file: file}) }

// Reached reports whether a branch has run.
func (c *Coverage) Reached(branch Branch) bool {
	return c.has(reach{branch.Pos.Source.Name, branch.number})
}

func (c *Coverage) has(key reach) bool {
	_, ok := c.reached.Load(key)
	return ok
}

func (c *Coverage) record(source *diag.Source, number int) {
	if c != nil {
		c.reached.Store(reach{source.Name, number}, true)
	}
}

// Branches lists the template's branches in order.
func (t *Template) Branches() []Branch { return t.branches }

// branch numbers the body that follows the latest tag, or returns 0 for one that always runs.
func (p *parser) branch() int {
	switch p.latest.name {
	case "if", "elif", "else", "for", "macro":
		number := len(p.template.branches) + 1
		p.template.branches = append(p.template.branches, Branch{Tag: p.latest.name, Pos: p.latest.pos, number: number})
		return number
	}
	return 0
}
