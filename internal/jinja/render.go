package jinja

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// MaxCallDepth is how deep macros, recursive loops, blocks, includes and imports may call each other.
const MaxCallDepth = 300

// ErrNotFound is what a Loader wraps when there is no such template.
var ErrNotFound = errors.New("cannot find the template")

// Env is what surrounds one rendering.
type Env struct {
	// Library has the filters, the tests and the variables. Jinja's own globals are added to it.
	Library expr.Library
	Loader  Loader
	// LoadYAML reads the text of load_yaml and import_yaml.
	LoadYAML func(*diag.Source) (value.Value, error)
	// Lenient makes undefined values empty, where using one would be an error.
	Lenient bool
	// Evaluate, if set, stands between an import and its run. It may answer with the like of an earlier one.
	Evaluate func(template *Template, variables *value.Dict, run Evaluation) (*Module, error)
}

// Evaluation runs an imported template that sees variables.
type Evaluation func(variables *value.Dict) (*Module, error)

// Loader finds the templates that others name.
type Loader interface {
	// Load returns a template, and the variables that it sees when it is used without context.
	Load(name string, importer *diag.Source) (*Template, *value.Dict, error)
	// Importing is told when an import starts to run, and returns what to call when it has ended.
	Importing() (done func())
}

// rendering is the state that a template shares with all that it imports.
type rendering struct {
	machine expr.Machine
	env     Env
	// coverage is nil unless the context asks for it.
	coverage *Coverage
	// modules holds what was imported without context, which runs only once.
	modules map[*Template]*Module
	// calls is left as it stands by a fault, to say how the fault was reached.
	calls      []call
	outputSize int
	// captured is the latest output of a macro or a block.
	captured *diag.Source
}

// call is a step from one place to another, such as "imported" or "included".
type call struct {
	verb string
	pos  diag.Pos
}

// page is one run of a template, together with those that it extends.
type page struct {
	template *Template
	// top has the variables that an importer sees. Its parent, private, has what was imported.
	top, private *expr.Scope
	// blocks holds the definitions of each block, the most derived first.
	blocks map[string][]*block
	// parent is set by {% extends %}, at extendedAt.
	parent     *Template
	extendedAt diag.Pos
}

// frame is where a statement runs.
type frame struct {
	*rendering
	page  *page
	scope *expr.Scope
	// blockScope is what a block sees unless it is marked scoped.
	blockScope *expr.Scope
	out        *output
}

func (f *frame) in(scope *expr.Scope) *frame {
	inner := *f
	inner.scope = scope
	return &inner
}

// Render runs the template. Each line of the result has the template line that wrote it as its origin.
func (t *Template) Render(ctx context.Context, env Env) (*diag.Source, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := &rendering{machine: expr.Machine{Context: ctx, Library: withGlobals{env.Library}, Lenient: env.Lenient}, env: env}
	r.machine.Reader, r.machine.LineBreak = expr.ReaderOf(ctx), t.newline
	r.coverage, _ = ctx.Value(coverageKey{}).(*Coverage)
	// Most templates print about as much as they hold.
	size := min(len(t.source.Text), 64<<10)
	out := &output{total: &r.outputSize, origins: make([]diag.Pos, 0, 1+strings.Count(t.source.Text[:size], "\n"))}
	out.text.Grow(size)
	if _, err := r.runPage(t, nil, out); err != nil {
		return nil, diag.Each(err, func(fault *diag.Error) { *fault = *fault.Note(describe(r.calls)) })
	}
	return out.close(t.source.Name), nil
}

// runPage runs a template that sees variables, and then each one that it extends.
func (r *rendering) runPage(template *Template, variables *value.Dict, out *output) (*page, error) {
	current := &page{private: r.machine.Root(variables).Child()}
	current.top = current.private.Child()
	f := &frame{rendering: r, page: current, scope: current.top, blockScope: current.top, out: out}
	f.addBlocks(template)
	return current, f.runTemplate(template)
}

func (f *frame) runTemplate(template *Template) error {
	for _, need := range template.needs {
		if err := need.Check(f.machine.Library); err != nil {
			return err
		}
	}
	f.page.template, f.page.parent = template, nil
	if err := template.root.run(f); err != nil || f.page.parent == nil {
		return err
	}
	return f.nested("extended", f.page.extendedAt, func() error { return f.runTemplate(f.page.parent) })
}

// nested runs something that may lead back to itself.
func (r *rendering) nested(verb string, pos diag.Pos, run func() error) error {
	depth := len(r.calls)
	if depth >= MaxCallDepth {
		return diag.Errorf(pos, "macros, includes and imports go deeper than the limit of %d levels; does one lead back to itself?", MaxCallDepth)
	}
	if err := r.machine.Spend(1); err != nil {
		return diag.At(pos, err)
	}
	r.calls = append(r.calls, call{verb, pos})
	if err := run(); err != nil {
		return err
	}
	r.calls = r.calls[:depth]
	return nil
}

// describe words the way to a fault, from the inside out. It gives the line of the nearest step,
// and of the others only the file, so that the line of the fault itself stands out.
func describe(calls []call) string {
	var steps []string
	for _, step := range slices.Backward(calls) {
		if !step.pos.Known() {
			continue
		}
		text := step.verb + " from " + step.pos.Source.Name
		if !slices.Contains(steps, text) {
			steps = append(steps, text)
		}
	}
	if len(steps) > 0 {
		nearest := calls[len(calls)-1]
		steps[0] = nearest.verb + " from " + nearest.pos.String()
	}
	return strings.Join(steps, ", ")
}
