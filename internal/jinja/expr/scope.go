// Package expr compiles Jinja's expressions to closures with Python's semantics. It also holds what
// they work on: scopes, the values that only templates have, and the shape of filters and tests.
package expr

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"gosalt/internal/diag"
	"gosalt/internal/py/clock"
	"gosalt/internal/value"
)

// Library is what a template finds by name without defining it.
type Library interface {
	// Filter, Test and Global return nil for an unknown name.
	Filter(name string) Filter
	Test(name string) Test
	Global(name string) value.Value
	// The lists of names serve suggestions.
	FilterNames() []string
	TestNames() []string
	GlobalNames() []string
}

// Machine is the state of one rendering.
type Machine struct {
	Context context.Context
	Library Library
	// Lenient makes undefined values empty, where using one would be an error.
	Lenient bool
	// LineBreak is the option newline_sequence.
	LineBreak string
	// CallSite is where the latest call was written.
	CallSite diag.Pos
	// Reader is nil unless someone asks which keys are read.
	Reader Reader

	// recent are the latest texts that macros, blocks and imports have made.
	recent       [8]*diag.Source
	trap         Trap
	steps        int
	memory       memoryGuard
	backtracking time.Duration
}

// Scope holds the variables of a template, a loop pass or a macro call.
type Scope struct {
	*Machine
	// Escaping is true inside {% autoescape true %}.
	Escaping bool
	// Unveiled makes lookups ignore what outer scopes hide.
	Unveiled bool

	parent    *Scope
	variables *value.Dict
}

var _ Runtime = (*Scope)(nil)

// Root returns an outermost scope, which holds variables. They may be nil.
func (m *Machine) Root(variables *value.Dict) *Scope { return &Scope{Machine: m, variables: variables} }

// Child returns a scope that sees s, and keeps its own assignments to itself.
func (s *Scope) Child() *Scope { return &Scope{Machine: s.Machine, Escaping: s.Escaping, parent: s} }

// Set assigns a variable. The name is a value.Str, boxed once when the template is parsed.
func (s *Scope) Set(name, item value.Value) {
	if s.variables == nil {
		s.variables = value.DictOf(make([]value.Entry, 0, 3))
	}
	s.variables.Set(name, item)
}

// Hide makes a name undefined in s until it is set, whatever lies further out.
func (s *Scope) Hide(name value.Value) {
	if s.variables.Get(name) == nil {
		s.Set(name, hidden{})
	}
}

// Visible returns a value of Own, or nil if it only marks a hidden name.
func Visible(v value.Value) value.Value {
	if _, ok := v.(hidden); ok {
		return nil
	}
	return v
}

type hidden struct{}

func (hidden) Type() string { return "Undefined" }

// Own returns the variables that were set in s itself. It may be nil.
func (s *Scope) Own() *value.Dict { return s.variables }

// Lookup returns a variable or a global, or nil.
func (s *Scope) Lookup(name string) value.Value {
	unveiled := false
	for scope := s; scope != nil; scope = scope.parent {
		if found := scope.variables.Field(name); found != nil && (!unveiled || Visible(found) != nil) {
			return Visible(found)
		}
		unveiled = unveiled || scope.Unveiled
	}
	return s.Library.Global(name)
}

// Snapshot returns a copy of all variables that s sees, without the globals.
func (s *Scope) Snapshot() *value.Dict {
	if s.parent == nil {
		return s.variables.Copy()
	}
	all := s.parent.Snapshot()
	for _, entry := range s.variables.Entries() {
		if Visible(entry.Value) != nil {
			all.Put(entry)
		}
	}
	return all
}

// Names yields the name of each variable and global that s sees.
func (s *Scope) Names() iter.Seq[string] {
	return slices.Values(slices.AppendSeq(slices.Clip(s.Library.GlobalNames()), s.Snapshot().Names()))
}

func (s *Scope) Now() time.Time { return clock.Now(s.Context) }

func (s *Scope) Autoescape() bool { return s.Escaping }

func (m *Machine) Undefined(reason string) *Undefined {
	return m.Missing(func() error { return fmt.Errorf("the value is undefined: %s", reason) })
}

// Missing returns an undefined value whose use fails with the result of explain.
func (m *Machine) Missing(explain func() error) *Undefined {
	if m.Lenient {
		return &Undefined{Explain: explain}
	}
	return &Undefined{Explain: explain, Trap: &m.trap}
}

// Check places the outcome of an operation at pos. The misuse of an undefined value comes before
// err, which it probably caused.
func (m *Machine) Check(pos diag.Pos, err error) error {
	if m.trap.Err != nil {
		err, m.trap.Err = m.trap.Err, nil
	}
	if err == nil {
		return nil
	}
	return diag.At(pos, err)
}

// Truth is Python's bool() of a value that is used at pos.
func (m *Machine) Truth(pos diag.Pos, v value.Value) (bool, error) {
	truth := value.Truth(v)
	return truth, m.Check(pos, nil)
}

// Text returns a value as {{ }} prints it at pos.
func (m *Machine) Text(pos diag.Pos, v value.Value) (string, error) {
	if text, ok := v.(value.Str); ok {
		return string(text), nil
	}
	if err := checkPrintable(v); err != nil {
		return "", m.Check(pos, err)
	}
	text := value.PrintedText(v)
	return text, m.Check(pos, nil)
}

// firstUndefined returns the explanation of the first undefined operand, or nil.
func firstUndefined(strictOnly bool, operands ...value.Value) error {
	for _, operand := range operands {
		if undefined, ok := operand.(*Undefined); ok && (!strictOnly || undefined.Strict()) {
			return undefined.Explain()
		}
	}
	return nil
}

// undefinedArgument is firstUndefined for the arguments of a call.
func undefinedArgument(strictOnly bool, args value.Args) error {
	for _, entry := range args.Keywords.Entries() {
		if err := firstUndefined(strictOnly, entry.Value); err != nil {
			return err
		}
	}
	return firstUndefined(strictOnly, args.Positional...)
}

// Items is value.Items, counted as work before a long string is taken apart.
func (m *Machine) Items(sequence value.Value) ([]value.Value, error) {
	size := 0
	switch sequence := sequence.(type) {
	case value.Str:
		size = len(sequence)
	case value.Sized:
		size = sequence.Len() / 8 // Each item has to be made.
	}
	if err := m.Spend(size); err != nil {
		return nil, err
	}
	return value.Items(sequence)
}

// CheckDefined fails if an argument is a strict undefined value.
func CheckDefined(args value.Args) error { return undefinedArgument(true, args) }

func (m *Machine) Newline() string { return m.LineBreak }

// Remember keeps the origins of a text that a template gets as a string.
func (m *Machine) Remember(made *diag.Source) {
	copy(m.recent[1:], m.recent[:])
	m.recent[0] = made
}

func (m *Machine) SourceOf(text string) *diag.Source {
	for _, made := range m.recent {
		if made != nil && made.Text == text {
			return made
		}
	}
	return nil
}
