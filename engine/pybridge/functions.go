package pybridge

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/python"
	"gosalt/internal/minion/render"
	"gosalt/internal/value"
	"gosalt/modules"
)

// Functions is a node's minion.Caller: the formulas' own execution functions, then gosalt's.
type Functions struct {
	builtin modules.Table
	states  *States
	runner  *python.Runner
	// ctx and env serve the questions that come without a context, such as `'x.y' in salt`.
	ctx context.Context
	env func() *minion.Env
}

// Options are the parts of a node's Functions.
type Options struct {
	Builtin modules.Table
	States  *States
	// Forbidden starts no Python, and tells Refused of each request for it.
	Forbidden bool
	Refused   func(request string)
	// Env returns the node as it is now.
	Env func() *minion.Env
}

// NewFunctions starts no Python yet.
func NewFunctions(ctx context.Context, options Options) *Functions {
	runner := &python.Runner{Sources: options.States.custom, Forbidden: options.Forbidden, Refused: options.Refused}
	return &Functions{builtin: options.Builtin, states: options.States, runner: runner, ctx: ctx, env: options.Env}
}

func (l *Functions) self() *Functions { return l }

// libraryOf also sees through a Caller that embeds Functions.
func libraryOf(env *minion.Env) *Functions {
	return env.Functions.(interface{ self() *Functions }).self()
}

// Close ends the child python3, if there is one.
func (l *Functions) Close() { l.runner.Close() }

// Has holds for what Salt would offer and gosalt lacks, so that a template
// which asks first fails at the call, instead of silently taking another branch than under Salt.
func (l *Functions) Has(name string) bool {
	if l.builtin.Has(name) || catalog.SaltFunctions().Loads(name) {
		return true
	}
	if program := catalog.SaltFunctions().Program(name); program != "" {
		if _, installed := host.Which(l.env().View(), program); installed {
			return true
		}
	}
	if !l.runner.Sources.MayDefine(python.Modules, name) {
		return false
	}
	return !errors.Is(l.load(name), python.ErrUnavailable)
}

func (l *Functions) load(name string) error {
	return l.runner.Load(l.ctx, l.querying(l.env()), python.Modules, name)
}

func (l *Functions) Missing(name string) error {
	if l.runner.Sources.MayDefine(python.Modules, name) {
		if err := l.load(name); err != nil {
			return err
		}
	}
	if salt := catalog.SaltFunctions(); salt.Has(name) {
		return salt.Explain(name, "", nil)
	}
	return nil
}

// Parameters describes the arguments of a built-in function, for module.run. It is nil for one in Python.
func (l *Functions) Parameters(name string) []*args.Parameter {
	if l.runner.Sources.Defines(python.Modules, name) {
		return nil
	}
	return l.builtin.Parameters(name)
}

func (l *Functions) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range l.builtin {
			if !yield(name) {
				return
			}
		}
		for _, name := range slices.Compact(slices.Sorted(l.runner.Sources.Names(python.Modules))) {
			if !l.builtin.Has(name) && !yield(name) {
				return
			}
		}
	}
}

func (l *Functions) Call(ctx context.Context, env *minion.Env, h host.Host, name string, arguments value.Args) (value.Value, error) {
	sources := l.runner.Sources
	if l.builtin.Has(name) {
		if !sources.Defines(python.Modules, name) || errors.Is(l.load(name), python.ErrUnavailable) {
			return l.builtin.Call(ctx, env, h, name, arguments)
		}
	} else if !sources.MayDefine(python.Modules, name) {
		return nil, catalog.SaltFunctions().Explain(name, "unknown function %s", l.Names())
	}
	var result value.Value
	err := h.Opaquely(func() (err error) {
		result, err = l.runner.Call(ctx, l.scope(env, h), name, arguments)
		return diag.Each(err, func(fault *diag.Error) {
			if !errors.Is(fault, python.ErrUnavailable) {
				fault.Cause = fmt.Errorf("%s: %w", name, fault.Cause)
			}
		})
	})
	return result, err
}

// scope gives Python a __salt__ that acts on h.
func (l *Functions) scope(env *minion.Env, h host.Host) python.Scope {
	return python.Scope{Env: env, Builtins: map[python.Kind]python.Builtins{python.Modules: builtinFunctions{l.builtin, env, h}}}
}

// querying gives Python a __salt__ like a template's.
func (l *Functions) querying(env *minion.Env) python.Scope { return l.scope(env, nil) }

// builtinFunctions is Python's __salt__. Without a host, calls are queries.
type builtinFunctions struct {
	table modules.Table
	env   *minion.Env
	host  host.Host
}

func (b builtinFunctions) Find(name string) error {
	if b.table.Has(name) || catalog.SaltFunctions().Loads(name) {
		return nil
	}
	return catalog.SaltFunctions().Explain(name, "unknown function %s", b.table.Names())
}

func (b builtinFunctions) Names() []string { return slices.Collect(b.table.Names()) }

func (b builtinFunctions) Call(ctx context.Context, name string, arguments value.Args) (value.Value, error) {
	// Unlike a template's cmd.run, a module's uses no shell unless it asks for one.
	if name == "cmd.run" && arguments.Keywords.Field("python_shell") == nil {
		arguments.Keywords = arguments.Keywords.Copy().With("python_shell", value.Bool(false))
	}
	if b.host == nil {
		return b.env.Query(ctx, name, arguments)
	}
	return b.env.Functions.Call(ctx, b.env, b.host, name, arguments)
}

// Stage is the renderer py.
func Stage(ctx context.Context, job render.Job, input render.Product) (render.Product, error) {
	if input.Text == nil {
		return render.Product{}, errors.New("the renderer 'py' needs text, but the one before it gives data")
	}
	library, variables := libraryOf(job.Env), job.Template.Variables.Copy()
	if job.Template.SLS != "" {
		variables.With("sls", value.Str(job.Template.SLS))
	}
	result, err := library.runner.Render(ctx, library.querying(job.Env), input.Text, variables)
	if text, ok := result.(value.Str); ok {
		// No line of the result stands in the file, so all point at its start.
		origins := slices.Repeat([]diag.Pos{input.Text.At(1)}, strings.Count(string(text), "\n")+1)
		return render.Product{Text: &diag.Source{Name: input.Text.Name, Text: string(text), Origins: origins}}, nil
	}
	return render.Product{Data: result}, err
}
