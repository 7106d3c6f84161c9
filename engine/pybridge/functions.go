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
	"gosalt/internal/minion/python/sandbox"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cp"
)

// Functions is a node's minion.Caller: the formulas' own execution functions, then gosalt's.
type Functions struct {
	builtin modules.Table
	states  *States
	answers Answers
	// runner has the formulas' own Python, and borrowed that of Salt and its extensions.
	runner, borrowed *python.Runner
	announced        []string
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
	// Sandbox, if set, confines the Python that does start.
	Sandbox *sandbox.Sandbox
	Answers Answers
	// Env returns the node as it is now.
	Env func() *minion.Env
}

// NewFunctions starts no Python yet.
func NewFunctions(ctx context.Context, options Options) *Functions {
	sources := options.States.custom
	return &Functions{
		builtin: options.Builtin, states: options.States, answers: options.Answers, ctx: ctx, env: options.Env,
		runner:   &python.Runner{Sources: sources, Forbidden: options.Forbidden, Sandbox: options.Sandbox, Refused: options.Refused},
		borrowed: &python.Runner{Sources: sources, Forbidden: options.Forbidden, Sandbox: options.Sandbox, Installed: true},
	}
}

func (l *Functions) self() *Functions { return l }

// libraryOf also sees through a Caller that embeds Functions.
func libraryOf(env *minion.Env) *Functions {
	return env.Functions.(interface{ self() *Functions }).self()
}

// Close ends each child python3.
func (l *Functions) Close() {
	l.runner.Close()
	l.borrowed.Close()
}

// Has holds for what Salt would offer and gosalt lacks, so that a template
// which asks first fails at the call, instead of silently taking another branch than under Salt.
func (l *Functions) Has(name string) bool {
	if l.builtin.Has(name) || l.answers.covers(name) || catalog.SaltFunctions().Loads(name) {
		return true
	}
	if program := catalog.SaltFunctions().Program(name); program != "" {
		if _, installed := host.Which(l.env().View(), program); installed {
			return true
		}
	}
	if l.runner.Sources.MayDefine(python.Modules, name) {
		return l.loads(name)
	}
	offered, err := l.loadBorrowed(name)
	return offered && err == nil
}

// HasModule is Has for the middle of salt.xfs.info, if Names has none of that module's functions.
func (l *Functions) HasModule(name string) bool {
	if l.Has(name+".get") || slices.ContainsFunc(l.answers, func(answer Answer) bool { return strings.HasPrefix(answer.Call, name+".") }) {
		return true
	}
	_, offered := l.offer(python.Modules, name)
	return offered
}

// loads reports whether a formula's own module gives a function here.
func (l *Functions) loads(name string) bool {
	return l.runner.Sources.MayDefine(python.Modules, name) && !errors.Is(l.load(name), python.ErrUnavailable)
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
	if _, err := l.loadBorrowed(name); err != nil {
		return err
	}
	if catalog.SaltFunctions().Has(name) {
		return l.explain(name)
	}
	return nil
}

func (l *Functions) explain(name string) error {
	return l.withWayOut(catalog.SaltFunctions().Explain(name, "unknown function %s", l.Names()))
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
	if answer := l.answers.to(name, arguments); answer != nil {
		return answer, nil
	}
	sources := l.runner.Sources
	isBuiltin := l.builtin.Has(name)
	isOwn := sources.Defines(python.Modules, name) || !isBuiltin && sources.MayDefine(python.Modules, name)
	isOwn = isOwn && ctx.Value(originalKey{name}) == nil
	switch {
	case isOwn && (!isBuiltin || l.loads(name)):
		return callPython(env, h, name, func() (value.Value, error) {
			return l.runner.Call(ctx, l.scope(env, h), name, arguments)
		})
	case isBuiltin:
		return l.builtin.Call(ctx, env, h, name, arguments)
	}
	return l.callBorrowed(ctx, env, h, name, arguments)
}

// originalKey marks a call that passes over the formulas' own function of that name.
type originalKey struct{ name string }

// opaquely runs Python for its effects. Salt always has its cachedir, so formulas write there without making it.
func opaquely(env *minion.Env, h host.Host, effect func() error) error {
	if h.RunMode().IsReal() {
		_ = cp.MakeCacheDir(env, h, env.Config.CacheDir()) // most Python has no use for it
	}
	return h.Opaquely(effect)
}

func callPython(env *minion.Env, h host.Host, name string, call func() (value.Value, error)) (value.Value, error) {
	var result value.Value
	err := opaquely(env, h, func() (err error) {
		result, err = call()
		return diag.Each(err, func(fault *diag.Error) {
			if !errors.Is(fault, python.ErrUnavailable) {
				fault.Cause = fmt.Errorf("%s: %w", name, fault.Cause)
			}
			if errors.Is(fault, python.ErrForbidden) {
				*fault = *fault.Note("add --python, or give its answer under simulate:functions in gosalt.yml")
			}
		})
	})
	return result, err
}

// scope gives Python a __salt__ that acts on h.
func (l *Functions) scope(env *minion.Env, h host.Host) python.Scope {
	builtins := builtinFunctions{library: l, env: env, host: h}
	return python.Scope{Env: env, Builtins: map[python.Kind]python.Builtins{python.Modules: builtins}}
}

// querying gives Python a __salt__ like a template's.
func (l *Functions) querying(env *minion.Env) python.Scope { return l.scope(env, nil) }

// builtinFunctions is Python's __salt__. Without a host, calls are queries.
type builtinFunctions struct {
	library *Functions
	env     *minion.Env
	host    host.Host
	// forBorrowed offers the formulas' functions in the place of borrowed ones.
	forBorrowed bool
}

func (b builtinFunctions) Find(name string) error {
	library := b.library
	switch {
	case library.builtin.Has(name), library.answers.covers(name):
		return nil
	case b.forBorrowed:
		if library.loads(name) {
			return nil
		}
	case catalog.SaltFunctions().Loads(name):
		return nil
	case !library.runner.Sources.MayDefine(python.Modules, name):
		if offered, err := library.loadBorrowed(name); offered {
			return err
		}
	}
	return library.explain(name)
}

func (b builtinFunctions) Answers(name string) bool { return b.library.answers.coversAll(name) }

func (b builtinFunctions) Names() []string { return slices.Collect(b.library.builtin.Names()) }

func (b builtinFunctions) CallOriginal(ctx context.Context, name string, arguments value.Args) (value.Value, error) {
	return b.Call(context.WithValue(ctx, originalKey{name}, true), name, arguments)
}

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
