package render

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// functions is the variable salt. It answers salt['pillar.get'] and salt.pillar.get, and acts as a
// mapping from the dotted names.
type functions struct{ *library }

// Type implements value.Value.
func (functions) Type() string { return "LazyLoader" }

// Truth implements value.HasTruth.
func (functions) Truth() bool { return true }

// Names implements expr.Members.
func (f functions) Names() iter.Seq[string] { return f.job.Env.Functions.Names() }

// Has implements expr.Container.
func (f functions) Has(name value.Value) bool { return f.job.Env.Functions.Has(value.Text(name)) }

// Len implements value.Sized.
func (f functions) Len() int { return f.keys().Len() }

// Values implements value.Iterable.
func (f functions) Values() iter.Seq[value.Value] { return slices.Values(f.keys().Items) }

func (f functions) keys() *value.List { return value.Strings(slices.Sorted(f.Names())) }

// Explainer is a minion.Caller that can say why it lacks a function or module, unless that is just misspelt.
type Explainer interface {
	Missing(name string) error
}

// Lacks implements expr.Lacking.
func (f functions) Lacks(name string) string {
	if explainer, ok := f.job.Env.Functions.(Explainer); ok {
		if err := explainer.Missing(name); err != nil {
			return err.Error()
		}
	}
	if strings.Contains(name, ".") {
		return fmt.Sprintf("there is no function '%s'", name)
	}
	return fmt.Sprintf("there is no module '%s'", name)
}

// Attr implements value.HasAttrs.
func (f functions) Attr(name string) value.Value {
	switch {
	case strings.Contains(name, "."):
		return f.lookup(name)
	case name == "get":
		return jinja.Function("salt.get", f.get)
	case name == "keys":
		return jinja.Function("salt.keys", func(value.Args) (value.Value, error) { return f.keys(), nil })
	case f.job.Env.Functions.Has(name + ".get"): // This spares pillar, grains and config the search.
		return module{f, name}
	}
	for range (module{f, name}).Names() {
		return module{f, name}
	}
	return nil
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
		return f.job.Env.Query(f.ctx, name, args)
	})
}

// module is the middle of salt.pillar.get.
type module struct {
	all  functions
	name string
}

// Type implements value.Value.
func (module) Type() string { return "LoadedMod" }

// Attr implements value.HasAttrs.
func (m module) Attr(name string) value.Value { return m.all.lookup(m.name + "." + name) }

// Lacks implements expr.Lacking.
func (m module) Lacks(name string) string { return m.all.Lacks(m.name + "." + name) }

// Names implements expr.Members.
func (m module) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for dotted := range m.all.Names() {
			if prefix, name, _ := strings.Cut(dotted, "."); prefix == m.name && !yield(name) {
				return
			}
		}
	}
}
