package jinja

import (
	"slices"

	"gosalt/internal/value"
)

// Jinja settles each variable's owner when it compiles. That differs from a chain of scopes in one
// way: a variable that a level sets before it reads it, and that no outer level mentions, is that
// level's own from its start. An earlier loop there finds it undefined, even if the context has it.

// level is a body with variables of its own, while it is parsed.
type level struct {
	// outer is nil for a template and for a block, which sees only the context.
	outer   *level
	content *body
	// start is the number of mentions before it.
	start int
}

// mention is the use of a variable. It claims the variable if it is an assignment outside any if.
type mention struct {
	name   string
	level  *level
	claims bool
}

func (p *parser) noteRead(name string) {
	p.mentions = append(p.mentions, mention{name, p.level, false})
}

// noteAssigned takes the variables that the tag at hand has named so far as set on this level.
func (p *parser) noteAssigned(claims bool) {
	for _, variable := range p.Assigned {
		name := value.Text(variable)
		if name == "loop" && p.place.inLoop {
			p.Failf("cannot assign to loop inside a loop")
		}
		p.mentions = append(p.mentions, mention{name, p.level, claims})
	}
	p.Assigned = p.Assigned[:0]
}

// hideClaimed tells each body which variables it must not take from outside.
func (p *parser) hideClaimed() {
	if !slices.ContainsFunc(p.mentions, func(m mention) bool { return m.claims }) {
		return
	}
	type use struct {
		name  string
		level *level
	}
	used, latest := map[use]bool{}, map[string]int{}
	var claimed []use
	for i, m := range p.mentions {
		own := use{m.name, m.level}
		if m.claims && !used[own] && latest[m.name] > m.level.start {
			claimed = append(claimed, own)
		}
		used[own], latest[m.name] = true, i+1
	}
	for _, claim := range claimed {
		outer := claim.level.outer
		for outer != nil && !used[use{claim.name, outer}] {
			outer = outer.outer
		}
		if outer == nil {
			claim.level.content.hidden = append(claim.level.content.hidden, value.Str(claim.name))
		}
	}
}
