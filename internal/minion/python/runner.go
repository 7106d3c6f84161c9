package python

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/python/sandbox"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// ErrUnavailable means that no module gives a function: one may have failed to load, or declined to.
// A preview forgives it once an earlier state may have installed what the module needs.
var ErrUnavailable = host.Missing("is not available")

// ErrForbidden is the answer of a Runner that is Forbidden.
var ErrForbidden = fmt.Errorf("a simulated node runs no Python, so %w", host.ErrDeferred)

// Runner runs the Python of one node. One goroutine uses it at a time.
type Runner struct {
	Sources *Sources
	// Installed runs the modules of Salt and its extensions, in the place of the Sources.
	Installed bool
	// Forbidden makes each request host.ErrDeferred, and starts no child.
	Forbidden bool
	// Refused, if set, is told of each such request.
	Refused func(request string)
	// Sandbox, if set, confines the children.
	Sandbox *sandbox.Sandbox

	// children has one member, unless parallel states are in Python at the same time.
	children []*child
}

// Scope is what Python can reach during a request.
type Scope struct {
	Env *minion.Env
	// Test makes __opts__['test'] true, whatever the settings say.
	Test bool
	// Builtins serves __salt__ and __states__, apart from the functions that are themselves in Python.
	Builtins map[Kind]Builtins
}

// Builtins are gosalt's own functions of one kind.
type Builtins interface {
	// Find returns nil if there is such a function, and otherwise why not.
	Find(name string) error
	Names() []string
	Call(ctx context.Context, name string, arguments value.Args) (value.Value, error)
}

// Originals are Builtins that can pass over a formula's function of the same name.
type Originals interface {
	CallOriginal(ctx context.Context, name string, arguments value.Args) (value.Value, error)
}

// Answerer is Builtins with answers for some functions, which the formulas' own then yield to.
type Answerer interface {
	Answers(name string) bool
}

// Close ends the child, if there is one.
func (r *Runner) Close() {
	for _, c := range r.children {
		c.kill()
	}
	r.children = nil
}

// Load loads a function. The error matches ErrUnavailable if there is none to load.
func (r *Runner) Load(ctx context.Context, scope Scope, kind Kind, name string) error {
	_, err := r.request(r.nested(ctx), scope, nil, "load", value.Str(kind), value.Str(name))
	return err
}

// Describe returns the docstring and parameters of a function.
func (r *Runner) Describe(ctx context.Context, scope Scope, kind Kind, name string) (catalog.Entry, error) {
	answer, err := r.request(ctx, scope, nil, "describe", value.Str(kind), value.Str(name))
	described, ok := answer.(*value.Dict)
	if !ok {
		return catalog.Entry{}, cmp.Or(err, errMalformed)
	}
	entry := catalog.Entry{Name: name, Doc: value.Text(described.Field("doc"))}
	signature, _ := described.Field("parameters").(*value.Dict)
	for key, fallback := range signature.All() {
		name := value.Text(key)
		parameter := &args.Parameter{Names: []string{strings.TrimLeft(name, "*")}}
		switch {
		case strings.HasPrefix(name, "**"):
			parameter.Kind = args.Extra
		case strings.HasPrefix(name, "*"):
			parameter.Kind = args.Rest
		case value.IsNone(fallback):
			parameter.Required = true
		default:
			parameter.Default = value.Text(fallback)
		}
		entry.Parameters = append(entry.Parameters, parameter)
	}
	return entry, nil
}

// Call runs an execution function.
func (r *Runner) Call(ctx context.Context, scope Scope, name string, arguments value.Args) (value.Value, error) {
	operation := "call"
	if minion.UsesObjects(ctx) {
		operation = "query"
	}
	positional := value.NewList(arguments.Positional...)
	return r.request(ctx, scope, nil, operation, value.Str(name), positional, arguments.Keywords.Copy())
}

// Offer says which installed package has a function.
type Offer struct {
	// Package is salt, or an extension such as saltext.vault.
	Package string `salt:"package"`
	// Watches says that the module has a mod_watch.
	Watches bool `salt:"watches"`
}

// Offer looks for an Installed function, or a module, and loads nothing. Without one, the Package is empty.
func (r *Runner) Offer(ctx context.Context, scope Scope, kind Kind, name string) (offer Offer, err error) {
	answer, err := r.request(r.nested(ctx), scope, nil, "offer", value.Str(kind), value.Str(name))
	if found, ok := answer.(*value.Dict); ok {
		err = args.Bind(&offer, value.Args{Keywords: found})
	}
	return offer, err
}

// ExtPillar returns the data of an external pillar. What that changes in its argument pillar, it changes in
// the scope's.
func (r *Runner) ExtPillar(ctx context.Context, scope Scope, name string, given value.Value) (value.Value, error) {
	pillar := scope.Env.Pillar
	id := value.Str(scope.Env.Config.ID)
	answer, err := r.request(ctx, scope, nil, "ext_pillar", value.Str(name), id, pillar, given)
	parts, ok := answer.(*value.Dict)
	if !ok {
		return nil, cmp.Or(err, errMalformed)
	}
	changed, _ := parts.Field("changed").(*value.Dict)
	for key, item := range changed.All() {
		pillar.Set(key, item)
	}
	removed, _ := value.Items(parts.Field("removed"))
	for _, key := range removed {
		pillar.Delete(key)
	}
	return parts.Field("result"), nil
}

// Pyobjects returns the states that a #!pyobjects file declares with the given state modules.
func (r *Runner) Pyobjects(
	ctx context.Context, scope Scope, source *diag.Source, sls string, families []string,
) (value.Value, error) {
	operands := []value.Value{value.Str(source.Name), value.Str(source.Text), value.Str(sls), value.Strings(families)}
	return r.request(ctx, scope, source, "pyobjects", operands...)
}

// State runs a state function with its own arguments. low adds the global ones, and Salt's keys such as __id__.
func (r *Runner) State(ctx context.Context, scope Scope, name string, arguments, low *value.Dict) (value.Value, error) {
	return r.request(ctx, scope, nil, "state", value.Str(name), arguments, low)
}

// Render returns what the function run of a #!py file gives.
func (r *Runner) Render(ctx context.Context, scope Scope, source *diag.Source, variables *value.Dict) (value.Value, error) {
	return r.request(ctx, scope, source, "render", value.Str(source.Name), value.Str(source.Text), variables)
}

// Grains returns what the grain modules give. A function that fails is logged and left out.
func (r *Runner) Grains(ctx context.Context, scope Scope) (*value.Dict, error) {
	modules := r.Sources.byKind[Grains]()
	if len(modules) == 0 {
		return nil, nil
	}
	answer, err := r.request(r.nested(ctx), scope, nil, "grains", describe(modules))
	grains, _ := answer.(*value.Dict)
	return grains, err
}

// busyKey holds the child that is waiting for gosalt's answer.
type busyKey struct{ runner *Runner }

// nested is for questions that are put without the context of the request that led to them.
func (r *Runner) nested(ctx context.Context) context.Context {
	if len(r.children) == 0 || !r.children[0].Alive() {
		return ctx
	}
	return context.WithValue(ctx, busyKey{r}, r.children[0])
}

// childFor returns the child whose own call this is, or else an idle one.
func (r *Runner) childFor(ctx context.Context, settings *config.Config) (*child, error) {
	if c, ok := ctx.Value(busyKey{r}).(*child); ok {
		return c, nil
	}
	r.children = slices.DeleteFunc(r.children, func(c *child) bool { return !c.Alive() })
	if i := slices.IndexFunc(r.children, func(c *child) bool { return c.depth == 0 }); i >= 0 {
		return r.children[i], nil
	}
	c, err := startChild(interpreter(settings), r.Installed, r.Sandbox)
	if err == nil {
		r.children = append(r.children, c)
	}
	return c, err
}

func interpreter(settings *config.Config) string {
	if strings.Contains(settings.PythonInterpreter, "/") {
		return settings.Locate(settings.PythonInterpreter)
	}
	return cmp.Or(settings.PythonInterpreter, "python3")
}

// request asks the child, and serves its questions until it answers. page is a #!py file, or nil.
func (r *Runner) request(ctx context.Context, scope Scope, page *diag.Source, operation string, operands ...value.Value) (value.Value, error) {
	if r.Forbidden {
		if r.Refused != nil {
			r.Refused(describeRequest(operation, operands))
		}
		return nil, ErrForbidden
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	line, err := marshal(value.NewTuple(value.Str("request"), value.Str(operation), value.Str(scope.Env.Saltenv), value.NewList(operands...)))
	if err != nil {
		return nil, err
	}
	c, err := r.childFor(ctx, scope.Env.Config)
	if err != nil {
		return nil, err
	}
	c.depth++
	defer func() { c.depth-- }()
	talk := conversation{Scope: scope, sources: r.Sources, page: page, confined: r.Sandbox != nil}
	ctx = minion.WithObjects(context.WithValue(ctx, busyKey{r}, c), false)
	from := &origin{ctx: ctx, runner: r, scope: scope}
	for {
		message, err := c.exchange(ctx, line, from)
		if err != nil {
			return nil, err
		}
		if value.Text(message[0]) != "request" {
			if printed := c.printed.take(); printed != "" {
				scope.Env.Log.Debug("python3 printed: " + printed)
			}
			return talk.conclude(message)
		}
		line = talk.answer(ctx, value.Text(message[1]), message[2:])
	}
}

// describeRequest leaves out the arguments, which may be secret.
func describeRequest(operation string, operands []value.Value) string {
	switch operation {
	case "load", "describe":
		return value.Text(operands[1])
	case "grains":
		return "_grains"
	}
	return value.Text(operands[0])
}
