package jinja

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// reference is the compiled mention of another template.
type reference struct {
	pos         diag.Pos
	name        expr.Expr
	withContext bool
}

// context reads the optional "with context" or "without context".
func (p *parser) context(fallback bool) bool {
	return p.Accept("with", "context") || !p.Accept("without", "context") && fallback
}

// load returns the template that an expression names, or the first that exists of a list of names.
func (f *frame) load(pos diag.Pos, name expr.Expr) (*Template, *value.Dict, error) {
	given, err := name(f.scope)
	if err != nil {
		return nil, nil, err
	}
	candidates := []value.Value{given}
	switch given.(type) {
	case *value.List, *value.Tuple:
		candidates, _ = value.Items(given)
	}
	for _, candidate := range candidates {
		if expr.IsUndefined(candidate) && len(candidates) > 1 {
			continue
		}
		text, err := f.scope.Text(pos, candidate)
		if err != nil {
			return nil, nil, err
		}
		template, variables, err := f.env.Loader.Load(text, pos.Source)
		if err == nil {
			return template, variables, nil
		}
		if !errors.Is(err, ErrNotFound) {
			if diag.Split(err)[0].Pos.Known() {
				f.calls = append(f.calls, call{"loaded", pos}) // The fault lies inside that template.
			}
			return nil, nil, diag.At(pos, err)
		}
		if len(candidates) == 1 {
			return nil, nil, diag.At(pos, err)
		}
	}
	return nil, nil, diag.Errorf(pos, "%w: none of %s exists", ErrNotFound, value.Repr(given))
}

func (p *parser) include(opener tag) statement {
	name, optional, withContext := p.Expression(), p.Accept("ignore", "missing"), p.context(true)
	return func(f *frame) error {
		template, variables, err := f.load(opener.pos, name)
		switch {
		case optional && errors.Is(err, ErrNotFound):
			return nil
		case err != nil:
			return err
		case withContext:
			return f.nested("included", opener.pos, func() error {
				_, err := f.runPage(template, f.scope.Snapshot(), f.out)
				return err
			})
		}
		included, err := f.sharedModule(call{"included", opener.pos}, template, variables)
		if err != nil {
			return err
		}
		return f.out.writeLines(included.Output.Text, func(line int) diag.Pos { return included.Output.At(line + 1) })
	}
}

func (p *parser) importTag(opener tag) statement {
	from, variable := p.importAs(opener)
	return func(f *frame) error {
		imported, err := f.importModule(from)
		if err == nil {
			f.setPrivate(variable, imported)
		}
		return err
	}
}

// importAs reads `NAME as VARIABLE [with context]`.
func (p *parser) importAs(opener tag) (reference, value.Value) {
	name := p.Expression()
	p.Expect("as")
	variable := p.Variable()
	return reference{opener.pos, name, p.context(false)}, variable
}

func (p *parser) fromImport(opener tag) statement {
	from := reference{pos: opener.pos, name: p.Expression()}
	p.Expect("import")
	var names, aliases []value.Value
	for more := true; more && !p.At("with", "context") && !p.At("without", "context"); more = p.Accept(",") {
		name := value.Value(value.Str(p.Name()))
		if strings.HasPrefix(value.Text(name), "_") {
			p.Failf("%s cannot be imported, as its name starts with an underscore", name)
		}
		names = append(names, name)
		if p.Accept("as") {
			name = p.Variable()
		} else {
			p.Assigned = append(p.Assigned, name)
		}
		aliases = append(aliases, name)
	}
	from.withContext = p.context(false)
	return func(f *frame) error {
		imported, err := f.importModule(from)
		if err != nil {
			return err
		}
		for i, name := range names {
			member, err := f.scope.Attr(imported, value.Text(name))
			if err != nil {
				return err
			}
			f.setPrivate(aliases[i], member)
		}
		return nil
	}
}

// setPrivate assigns a variable that an importer of this template does not see.
func (f *frame) setPrivate(name, item value.Value) {
	if f.scope != f.page.top {
		f.scope.Set(name, item)
		return
	}
	f.page.top.Own().Delete(name)
	f.page.private.Set(name, item)
}

func (f *frame) importModule(from reference) (*Module, error) {
	template, variables, err := f.load(from.pos, from.name)
	if err != nil {
		return nil, err
	}
	defer f.env.Loader.Importing()()
	if from.withContext {
		return f.newModule(call{"imported", from.pos}, template, f.scope.Snapshot())
	}
	return f.sharedModule(call{"imported", from.pos}, template, variables)
}

func (f *frame) sharedModule(step call, template *Template, variables *value.Dict) (*Module, error) {
	if known := f.modules[template]; known != nil {
		return known, nil
	}
	made, err := f.newModule(step, template, variables)
	if f.modules == nil {
		f.modules = map[*Template]*Module{}
	}
	f.modules[template] = made
	return made, err
}

func (f *frame) newModule(step call, template *Template, variables *value.Dict) (made *Module, err error) {
	run := func(variables *value.Dict) (*Module, error) {
		out := &output{total: &f.outputSize}
		ran, err := f.runPage(template, variables, out)
		return &Module{Variables: ran.top.Own(), Output: out.close(template.source.Name)}, err
	}
	err = f.nested(step.verb, step.pos, func() (err error) {
		if f.env.Evaluate != nil {
			made, err = f.env.Evaluate(template, variables, run)
		} else {
			made, err = run(variables)
		}
		if err != nil {
			return err
		}
		f.machine.Remember(made.Output)
		const bytesPerValue = 48
		return diag.At(step.pos, f.machine.SpendText(made.Copied*bytesPerValue))
	})
	return made, err
}

// Module is a template that has run: its variables and macros, and what it printed.
type Module struct {
	Variables *value.Dict
	Output    *diag.Source
	// Copied counts the values that were copied in place of a run, for the rendering's limits.
	Copied int
}

func (*Module) Type() string { return "TemplateModule" }

func (m *Module) Text() string { return m.Output.Text }

func (m *Module) Attr(name string) value.Value {
	if strings.HasPrefix(name, "_") {
		return nil
	}
	return expr.Visible(m.Variables.Field(name))
}

func (m *Module) Names() iter.Seq[string] { return m.Variables.Names() }

func (m *Module) Lacks(name string) error {
	return fmt.Errorf("%s does not export '%s'", m.Output.Name, name)
}
