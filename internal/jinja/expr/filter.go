package expr

import (
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"time"
)

// Filter computes `input | name(args)`. Its error needs no position and no filter name: both are added.
type Filter func(rt Runtime, input value.Value, args value.Args) (value.Value, error)

// Test computes `input is name(args)`.
type Test func(rt Runtime, input value.Value, args value.Args) (bool, error)

// Runtime is what a filter or test can ask of the template that is running.
type Runtime interface {
	// ApplyFilter and ApplyTest run another filter or test, as map and select do.
	ApplyFilter(name string, input value.Value, args value.Args) (value.Value, error)
	ApplyTest(name string, input value.Value, args value.Args) (bool, error)
	HasFilter(name string) bool
	HasTest(name string) bool
	// Attr is owner.name and Item is owner[key]. Each falls back on the other, gives an *Undefined
	// for what is missing, and fails if the owner is itself undefined.
	Attr(owner value.Value, name string) (value.Value, error)
	Item(owner, key value.Value) (value.Value, error)
	// Undefined returns a value whose use fails with the reason, such as "the sequence is empty".
	Undefined(reason string) *Undefined
	// Autoescape reports whether the filter stands inside {% autoescape true %}.
	Autoescape() bool
	// Now is the time, as package clock has it.
	Now() time.Time
	// Newline is the option newline_sequence.
	Newline() string
	// SourceOf returns a text with its origins, if a macro, a block or an import has just made it, or else nil.
	SourceOf(text string) *diag.Source
}

// FilterTakesUndefined reports whether a filter may be given a strict *Undefined as its input or as
// an argument. For any other, the template fails before the filter runs.
func FilterTakesUndefined(name string) bool {
	switch name {
	case "default", "d", "pprint", "items", "is_list", "to_bool", "skip":
		return true
	}
	return false
}

// TestTakesUndefined is FilterTakesUndefined for tests: those that only look at the type.
func TestTakesUndefined(name string) bool {
	switch name {
	case "defined", "undefined", "none", "boolean", "true", "false", "integer", "float", "number",
		"string", "mapping", "sequence", "callable", "sameas", "escaped", "list":
		return true
	}
	return false
}
