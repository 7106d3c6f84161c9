package node

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/python"
	"gosalt/internal/render"
	"gosalt/internal/value"
	"gosalt/modules"
)

// pythonSources finds the formulas' own modules, which need no sync step.
func (p *Project) pythonSources(fsys afero.Fs) *python.Sources {
	return python.NewSources(func(kind python.Kind) (folders []python.Folder) {
		for _, dir := range p.absolute(p.configuredPython(kind)) {
			folders = append(folders, python.Folder{Fs: fsys, Dir: dir, Label: dir})
		}
		envs := append([]string{"base"}, slices.DeleteFunc(p.Files.Envs(), func(env string) bool { return env == "base" })...)
		if p.Config.Saltenv != "" {
			envs = []string{p.Config.Saltenv}
		}
		for _, env := range envs {
			for _, root := range p.Files.Of(env) {
				name := "_" + string(kind)
				folders = append(folders, python.Folder{Fs: root.Fs, Dir: path.Join(root.Dir, name), Label: path.Join(root.Label, name)})
			}
		}
		return folders
	}, func(err error) { p.Log.Warn("a formula's Python is left out: " + err.Error()) })
}

// configuredPython lists the folders that the settings name for a kind of module.
func (p *Project) configuredPython(kind python.Kind) (dirs []string) {
	for _, dir := range p.Config.ModuleDirs {
		dirs = append(dirs, path.Join(dir, string(kind)), path.Join(dir, "_"+string(kind)))
	}
	switch kind {
	case python.States:
		return append(dirs, p.Config.StatesDirs...)
	case python.Grains:
		return append(dirs, p.Config.GrainsDirs...)
	}
	return append(dirs, p.Config.ModuleDirs...)
}

// functionLibrary is a node's minion.Caller: the formulas' own execution functions, then gosalt's.
type functionLibrary struct {
	builtin modules.Table
	runner  *python.Runner
	// ctx and node serve the questions that come without a context, such as `'x.y' in salt`.
	ctx  context.Context
	node *Node
}

func (p *Project) newFunctionLibrary(ctx context.Context, n *Node) *functionLibrary {
	_, simulated := n.host.(*overlay.Overlay)
	runner := &python.Runner{Sources: p.States.custom, Forbidden: simulated && !p.AllowPython}
	runner.Refused = func(request string) {
		if n.Image != nil {
			n.Image.Guess(image.Guess{Kind: image.NoPython, What: request})
		}
	}
	return &functionLibrary{builtin: p.Functions, runner: runner, ctx: ctx, node: n}
}

func libraryOf(env *minion.Env) *functionLibrary { return env.Functions.(*functionLibrary) }

// Close ends the node's child python3, if it has one. That also ends when gosalt does.
func (n *Node) Close() { libraryOf(n.Env).runner.Close() }

// Has implements minion.Caller. It holds for what Salt would offer and gosalt lacks, so that a template
// which asks first fails at the call, instead of silently taking another branch than under Salt.
func (l *functionLibrary) Has(name string) bool {
	if l.builtin.Has(name) || catalog.SaltFunctions().Loads(name) {
		return true
	}
	if program := catalog.Enabler(name); program != "" {
		if _, installed := host.Which(l.node.Env.View(), program); installed {
			return true
		}
	}
	if !l.runner.Sources.MayDefine(python.Modules, name) {
		return false
	}
	return !errors.Is(l.load(name), python.ErrUnavailable)
}

func (l *functionLibrary) load(name string) error {
	return l.runner.Load(l.ctx, l.querying(l.node.Env), python.Modules, name)
}

// Missing implements render.Explainer.
func (l *functionLibrary) Missing(name string) error {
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
func (l *functionLibrary) Parameters(name string) []*args.Parameter {
	if l.runner.Sources.Defines(python.Modules, name) {
		return nil
	}
	return l.builtin.Parameters(name)
}

// Names implements minion.Caller.
func (l *functionLibrary) Names() iter.Seq[string] {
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

// Call implements minion.Caller.
func (l *functionLibrary) Call(ctx context.Context, env *minion.Env, h host.Host, name string, arguments value.Args) (value.Value, error) {
	sources := l.runner.Sources
	if l.builtin.Has(name) {
		if !sources.Defines(python.Modules, name) || errors.Is(l.load(name), python.ErrUnavailable) {
			return l.builtin.Call(ctx, env, h, name, arguments)
		}
	} else if !sources.MayDefine(python.Modules, name) {
		return nil, catalog.SaltFunctions().Explain(name, "unknown function %s", l.Names())
	}
	var result value.Value
	call := func() (err error) {
		result, err = l.runner.Call(ctx, l.scope(env, h), name, arguments)
		return diag.Each(err, func(fault *diag.Error) {
			if !errors.Is(fault, python.ErrUnavailable) {
				fault.Cause = fmt.Errorf("%s: %w", name, fault.Cause)
			}
		})
	}
	// Env.Query, which serves templates and guards, passes another host than the Env's own.
	if env.View() != host.View(h) {
		err := call()
		return result, err
	}
	err := h.Opaquely(call)
	return result, err
}

// scope gives Python a __salt__ that acts on h.
func (l *functionLibrary) scope(env *minion.Env, h host.Host) python.Scope {
	return python.Scope{Env: env, Builtins: map[python.Kind]python.Builtins{python.Modules: builtinFunctions{l.builtin, env, h}}}
}

// querying gives Python a __salt__ like a template's.
func (l *functionLibrary) querying(env *minion.Env) python.Scope { return l.scope(env, nil) }

// builtinFunctions implements python.Builtins. Without a host, calls are queries.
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

// pythonStage is the renderer py.
func pythonStage(ctx context.Context, job render.Job, input render.Product) (render.Product, error) {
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
