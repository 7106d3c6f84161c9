// Package modules declares execution functions, such as pillar.get, and calls them by name.
// Each family is a package below this one, with the typed logic that its states share.
//
// A function is a tagged struct that Define names. A Table binds a call's arguments to it and calls it.
// Package all lists the families, and kit holds what they share.
package modules

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Function is an execution function: a struct of its arguments, tagged as package args describes.
type Function interface {
	Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error)
}

// Definition names and documents a Function.
type Definition = args.Definition[Function]

// Define declares the function whose arguments are T. Define one T twice for an alias.
func Define[T any, P interface {
	*T
	Function
}](name, doc string) Definition {
	return Definition{Name: name, Doc: doc, New: func() Function { return P(new(T)) }}
}

// What the functions of a family tell, which a simulated node has to make up.
const (
	// Facts are those of the machine, such as its grains, addresses and packages.
	Facts = "facts"
	// Answers are those of commands or of other nodes, unless the project gives them.
	Answers = "answers"
)

// Telling says what the functions tell, so that validate knows which of a template's faults rest on a guess.
// With names, only those do.
func Telling(what string, family []Definition, names ...string) []Definition {
	for i, definition := range family {
		if len(names) == 0 || slices.Contains(names, definition.Name) {
			family[i].Subject = what
		}
	}
	return family
}

// Table holds functions by name, and implements minion.Caller.
type Table map[string]Definition

// NewTable joins the families.
func NewTable(families ...[]Definition) Table {
	table := Table{}
	for _, family := range families {
		for _, definition := range family {
			table[definition.Name] = definition
		}
	}
	return table
}

func (t Table) Has(name string) bool { return t[name].New != nil }

// Parameters describes the arguments of a function, or returns nil for an unknown one.
func (t Table) Parameters(name string) []*args.Parameter {
	if !t.Has(name) {
		return nil
	}
	return args.Parameters(t[name].New())
}

func (t Table) Names() iter.Seq[string] { return maps.Keys(t) }

func (t Table) Call(ctx context.Context, env *minion.Env, h host.Host, name string, arguments value.Args) (value.Value, error) {
	if !t.Has(name) {
		return nil, diag.Errorf(diag.Pos{}, "unknown function %s", name).Note(diag.DidYouMean(name, t.Names()))
	}
	function := t[name].New()
	if err := args.Bind(function, arguments); err != nil {
		return nil, diag.Each(err, func(fault *diag.Error) { fault.Cause = fmt.Errorf("%s: %w", name, fault.Cause) })
	}
	result, err := function.Call(ctx, env, h)
	if placed := (*diag.Error)(nil); err != nil && !errors.As(err, &placed) {
		err = diag.Blame(name, err)
	}
	return value.OrNone(result), err
}
