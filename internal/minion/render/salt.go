package render

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// functions is the variable salt. It answers salt['pillar.get'] and salt.pillar.get, and acts as a
// mapping from the dotted names.
type functions struct{ *library }

func (functions) Type() string { return "LazyLoader" }

func (functions) Truth() bool { return true }

func (f functions) Names() iter.Seq[string] { return f.job.Env.Functions.Names() }

func (f functions) Has(name value.Value) bool { return f.job.Env.Functions.Has(value.Text(name)) }

func (f functions) Len() int { return f.keys().Len() }

func (f functions) Values() iter.Seq[value.Value] { return slices.Values(f.keys().Items) }

func (f functions) keys() *value.List { return value.Strings(slices.Sorted(f.Names())) }

// Explainer is a minion.Caller that can say why it lacks a function or module, unless that is just misspelt.
type Explainer interface {
	Missing(name string) error
}

func (f functions) Lacks(name string) error {
	if explainer, ok := f.job.Env.Functions.(Explainer); ok {
		if err := explainer.Missing(name); err != nil {
			return err
		}
	}
	what := "module"
	if strings.Contains(name, ".") {
		what = "function"
	}
	return diag.Errorf(diag.Pos{}, "there is no %s '%s'", what, name).OfKind(catalog.ErrUnknown).About(name)
}

func (f functions) Attr(name string) value.Value {
	switch {
	case strings.Contains(name, "."):
		return f.lookup(name)
	case name == "get":
		return jinja.Function("salt.get", f.get)
	case name == "keys":
		return jinja.Function("salt.keys", func(value.Args) (value.Value, error) { return f.keys(), nil })
	case name == "pillar", name == "grains", name == "config": // These are spared the search.
		return module{f, name}
	}
	for range (module{f, name}).Names() {
		return module{f, name}
	}
	if finder, ok := f.job.Env.Functions.(ModuleFinder); ok && finder.HasModule(name) {
		return module{f, name}
	}
	return nil
}

// ModuleFinder is a minion.Caller with modules whose functions are not among its Names.
type ModuleFinder interface {
	HasModule(name string) bool
}

func (f functions) get(args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 1, "key", "default")
	if found := f.lookup(p.NeedStr(0)); found != nil {
		return p.Return(found)
	}
	return p.Return(p.Value(1, value.None))
}

func (f functions) lookup(name string) value.Value {
	if !f.job.Env.Functions.Has(name) {
		return nil
	}
	return f.bind(name)
}

func (f functions) bind(name string) value.Value {
	return jinja.Function(name, func(args value.Args) (value.Value, error) {
		// A command must never run with a hole in it. A lookup only hands its default back.
		if err := expr.CheckDefined(args); err != nil && !strings.HasSuffix(name, ".get") {
			return nil, err
		}
		return f.query(name, args)
	})
}

// query lets a preview go on past a function that it must not run, unless the template uses the answer.
func (l *library) query(name string, args value.Args) (value.Value, error) {
	env := l.job.Env
	answer, err := env.Query(minion.WithObjects(l.ctx, true), name, args)
	if l.record != nil {
		l.record.noteCall(name, args, answer)
	}
	if env.View().RunMode() != host.Preview || !errors.Is(err, host.ErrDeferred) {
		return answer, err
	}
	env.Log.Warn(l.job.Template.Source.Name + ": the dry run did not run " + name + ", which may change something")
	return nil, diag.Errorf(diag.Pos{}, "%w", err).OfKind(expr.ErrUnanswered)
}

// module is the middle of salt.pillar.get.
type module struct {
	all  functions
	name string
}

func (module) Type() string { return "LoadedMod" }

func (m module) Attr(name string) value.Value { return m.all.lookup(m.name + "." + name) }

func (m module) Lacks(name string) error { return m.all.Lacks(m.name + "." + name) }

func (m module) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for dotted := range m.all.Names() {
			if prefix, name, _ := strings.Cut(dotted, "."); prefix == m.name && !yield(name) {
				return
			}
		}
	}
}
