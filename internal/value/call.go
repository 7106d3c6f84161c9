package value

import (
	"fmt"
	"slices"
)

// Args are the arguments of a call.
type Args struct {
	Positional []Value
	// Keywords may be nil.
	Keywords *Dict
}

// Positional returns Args without keywords.
func Positional(values ...Value) Args { return Args{Positional: values} }

// Match returns one value for each of the named parameters, nil where it was left out.
// The first `required` parameters must be given.
func (a Args) Match(required int, names ...string) ([]Value, error) {
	if len(a.Positional) > len(names) {
		return nil, fmt.Errorf("takes at most %d arguments, but got %d", len(names), len(a.Positional))
	}
	if len(a.Positional) == len(names) && a.Keywords.Len() == 0 {
		return a.Positional, nil
	}
	matched := make([]Value, len(names))
	copy(matched, a.Positional)
	for key, given := range a.Keywords.All() {
		i := slices.Index(names, Text(key))
		switch {
		case i < 0:
			return nil, fmt.Errorf("has no argument %s", Repr(key))
		case matched[i] != nil:
			return nil, fmt.Errorf("got the argument %s twice", Repr(key))
		}
		matched[i] = given
	}
	if i := slices.Index(matched[:required], nil); i >= 0 {
		return nil, fmt.Errorf("needs the argument '%s'", names[i])
	}
	return matched, nil
}

// Func is a Go function that a template can call.
type Func struct {
	Name string
	Run  func(Args) (Value, error)
}

func (*Func) Type() string { return "function" }

func (f *Func) Call(args Args) (Value, error) { return f.Run(args) }

func (f *Func) Repr() string { return "<function " + f.Name + ">" }
