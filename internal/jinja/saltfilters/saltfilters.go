// Package saltfilters holds the filters, tests and globals that Salt adds to Jinja, apart from those
// that ask the machine. They take precedence over Jinja's own of the same name.
package saltfilters

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

type table map[string]expr.Filter

var filters = sync.OnceValue(func() table {
	all := table{}
	for _, family := range []table{
		serializerFilters(), textFilters(), regexFilters(), hashFilters(), randomFilters(),
		listFilters(), setFilters(), combinatoricFilters(), dictFilters(), networkFilters(),
	} {
		maps.Copy(all, family)
	}
	return all
})

// Filter returns the filter of a name, or nil.
func Filter(name string) expr.Filter { return filters()[name] }

// FilterNames yields the names that Filter knows.
func FilterNames() iter.Seq[string] { return maps.Keys(filters()) }

// Test returns the test of a name, or nil.
func Test(name string) expr.Test {
	switch name {
	case "match":
		return asTest(define(matches, "txt rgx", "ignorecase multiline"))
	case "list":
		return asTest(Filter("is_list"))
	case "equalto":
		return asTest(define(func(p *params) (value.Value, error) {
			return value.Bool(value.Equal(input(p), p.Value(1, nil))), nil
		}, "value other", ""))
	}
	return nil
}

// TestNames yields the names that Test knows.
func TestNames() iter.Seq[string] { return slices.Values([]string{"equalto", "list", "match"}) }

// Global returns the global function of a name, or nil.
func Global(name string) value.Value {
	switch name {
	case "raise":
		return &value.Func{Name: name, Run: raise}
	case "odict":
		return &value.Func{Name: name, Run: orderedDict}
	}
	return nil
}

// GlobalNames yields the names that Global knows.
func GlobalNames() iter.Seq[string] { return slices.Values([]string{"odict", "raise"}) }

func raise(args value.Args) (value.Value, error) {
	matched, err := args.Match(1, "msg")
	if err != nil {
		return nil, err
	}
	return nil, raised(value.Text(matched[0]))
}

// ErrRaised is the kind of error with which a template refuses to go on.
var ErrRaised = errors.New("raised by a template")

type raised string

func (r raised) Error() string { return string(r) }

func (raised) Unwrap() error { return ErrRaised }

func orderedDict(args value.Args) (value.Value, error) {
	dict := &value.Dict{Ordered: true}
	return dict, builtin.UpdateDict(dict, args)
}

type params = builtin.Params

// body computes a filter. The input is parameter 0. A fault in p outweighs the result.
type body func(p *params) (value.Value, error)

// define makes a filter from the names of its required and optional parameters, separated by spaces.
func define(run body, required, optional string) expr.Filter {
	names := sync.OnceValue(func() []string { return strings.Fields(required + " " + optional) })
	return func(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
		p := builtin.Bind(withInput(input, args), strings.Count(required, " ")+1, names()...)
		if p.Err != nil {
			return nil, p.Err
		}
		result, err := run(&p)
		p.Fail(err)
		return p.Return(result)
	}
}

// unary makes a filter that has no arguments.
func unary(run func(value.Value) (value.Value, error)) expr.Filter {
	return define(func(p *params) (value.Value, error) { return run(input(p)) }, "value", "")
}

func withInput(input value.Value, args value.Args) value.Args {
	args.Positional = append([]value.Value{input}, args.Positional...)
	return args
}

func input(p *params) value.Value { return builtin.Plain(p.Value(0, value.None)) }

func asTest(filter expr.Filter) expr.Test {
	return func(rt expr.Runtime, input value.Value, args value.Args) (bool, error) {
		result, err := filter(rt, input, args)
		return value.Truth(result), err
	}
}

// sequenceItems returns the items of a list or tuple.
func sequenceItems(v value.Value) ([]value.Value, bool) {
	switch v := v.(type) {
	case *value.List:
		return v.Items, true
	case *value.Tuple:
		return v.Items, true
	}
	return nil, false
}

// mapItems returns the list of what convert makes of each item, without those for which it gives nil.
func mapItems(items []value.Value, convert func(value.Value) (value.Value, error)) (*value.List, error) {
	converted := value.NewList()
	for _, item := range items {
		result, err := convert(item)
		if err != nil {
			return nil, err
		}
		if result != nil {
			converted.Append(result)
		}
	}
	return converted, nil
}
