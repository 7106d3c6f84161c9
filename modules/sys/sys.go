// Package sys holds the functions that list and document all others.
package sys

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules"
)

// Lister returns a node's wanted functions of one kind, sorted by name.
type Lister func(ctx context.Context, env *minion.Env, wanted func(name string) bool) []catalog.Entry

func Functions(functions, states Lister) []modules.Definition {
	define := func(name, doc string, list Lister, show func([]catalog.Entry) value.Value) modules.Definition {
		return modules.Definition{Name: name, Doc: doc, New: func() modules.Function { return &query{list: list, show: show} }}
	}
	return []modules.Definition{
		define("sys.doc", "Returns the documentation of execution functions, the formulas' own included.", functions, docs),
		define("sys.state_doc", "Returns the documentation of state functions, the formulas' own included.", states, docs),
		define("sys.list_functions", "Returns the names of execution functions.", functions, names),
		define("sys.list_state_functions", "Returns the names of state functions.", states, names),
		define("sys.list_modules", "Returns the names of execution modules.", functions, moduleNames),
		define("sys.list_state_modules", "Returns the names of state modules.", states, moduleNames),
		define("sys.argspec", "Returns the arguments of execution functions, with their defaults.", functions, argspecs),
		define("sys.state_argspec", "Returns the arguments of state functions, with their defaults.", states, argspecs),
	}
}

type query struct {
	Names  []string `salt:"args,rest" doc:"Modules, functions, or globs of either; by default all."`
	Module string   `salt:"module" doc:"One more of those."`

	list Lister
	show func([]catalog.Entry) value.Value
}

func (q *query) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if q.Module != "" {
		q.Names = append(q.Names, q.Module)
	}
	return q.show(q.list(ctx, env, q.wants)), nil
}

func (q *query) wants(name string) bool {
	module, _, _ := strings.Cut(name, ".")
	return len(q.Names) == 0 || slices.ContainsFunc(q.Names, func(glob string) bool {
		return pattern.Glob(glob, name) || pattern.Glob(strings.TrimSuffix(glob, "."), module)
	})
}

func docs(entries []catalog.Entry) value.Value {
	all := value.NewDict()
	for _, entry := range entries {
		all.With(entry.Name, value.Str(entry.Text()))
	}
	return all
}

func names(entries []catalog.Entry) value.Value {
	all := value.NewList()
	for _, entry := range entries {
		all.Append(value.Str(entry.Name))
	}
	return all
}

func moduleNames(entries []catalog.Entry) value.Value { return value.Strings(catalog.Modules(entries)) }

func argspecs(entries []catalog.Entry) value.Value {
	all := value.NewDict()
	for _, entry := range entries {
		all.With(entry.Name, argspec(entry))
	}
	return all
}

// argspec has Salt's shape: the defaults belong to the last arguments, and None stands for empty and false.
func argspec(entry catalog.Entry) value.Value {
	spec := value.NewDict().With("args", value.None).With("defaults", value.None).With("varargs", value.None).With("kwargs", value.None)
	names, defaults := value.NewList(), value.NewList()
	for _, parameter := range entry.Effective() {
		switch parameter.Kind {
		case args.Rest:
			spec.With("varargs", value.Bool(true))
		case args.Extra:
			spec.With("kwargs", value.Bool(true))
		default:
			names.Append(value.Str(parameter.Names[0]))
			spec.With("args", names)
			if !parameter.Required || defaults.Len() > 0 {
				defaults.Append(defaultOf(parameter))
				spec.With("defaults", defaults)
			}
		}
	}
	return spec
}

func defaultOf(parameter *args.Parameter) value.Value {
	switch {
	case parameter.Default != "" && parameter.Type == reflect.TypeFor[string]():
		return value.Str(parameter.Default)
	case parameter.Default != "":
		return pyyaml.Argument(parameter.Default)
	case parameter.Type == reflect.TypeFor[bool]():
		return value.Bool(false)
	}
	return value.None
}
