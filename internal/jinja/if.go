package jinja

import "gosalt/internal/jinja/expr"

func (p *parser) ifStatement(into *body, opener tag) {
	guarded := p.Guarded
	p.Guarded = true
	var conditions []func(*expr.Scope) (bool, error)
	// branches has one more member than conditions if there is an else.
	var branches []*body
	for end := "elif"; end == "elif" || end == "else"; {
		ends := []string{"endif"}
		if end == "elif" {
			conditions = append(conditions, expr.Condition(p.Pos(), p.located(p.Tuple(p.Operand))))
			ends = []string{"elif", "else", "endif"}
		}
		p.Accept(":")
		var branch *body
		branch, end = p.body(opener, ends...)
		branches = append(branches, branch)
	}
	p.Guarded = guarded
	into.add(func(f *frame) error {
		for i, branch := range branches {
			if i == len(conditions) {
				return branch.run(f)
			}
			if holds, err := conditions[i](f.scope); err != nil {
				return err
			} else if holds {
				return branch.run(f)
			}
		}
		return nil
	}, branches...)
}
