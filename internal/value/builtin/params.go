package builtin

import (
	"fmt"

	"gosalt/internal/value"
)

// Params reads the arguments of a call by position, and remembers the first fault, so that a
// function reads them all and then looks at Err once.
type Params struct {
	Err    error
	names  []string
	values []value.Value
}

// Bind matches args to the named parameters, of which the first `required` must be given.
func Bind(args value.Args, required int, names ...string) Params {
	values, err := args.Match(required, names...)
	return Params{Err: err, names: names, values: values}
}

// Value returns argument i, or the fallback if it was left out.
func (p *Params) Value(i int, fallback value.Value) value.Value {
	if i >= len(p.values) || p.values[i] == nil {
		return fallback
	}
	return p.values[i]
}

// Given reports whether argument i is there and is not None.
func (p *Params) Given(i int) bool { return !value.IsNone(p.Value(i, nil)) }

// Bool returns the truth of argument i.
func (p *Params) Bool(i int, fallback bool) bool {
	return value.Truth(p.Value(i, value.Bool(fallback)))
}

// Str returns argument i, which must be a string if it is Given.
func (p *Params) Str(i int, fallback string) string {
	if !p.Given(i) {
		return fallback
	}
	return p.NeedStr(i)
}

// NeedStr returns argument i, which must be a string.
func (p *Params) NeedStr(i int) string {
	text, ok := Plain(p.Value(i, nil)).(value.Str)
	if !ok {
		p.refuse(i, "a string")
	}
	return string(text)
}

// Int returns argument i, which must be an integer if it is Given.
func (p *Params) Int(i, fallback int) int {
	if !p.Given(i) {
		return fallback
	}
	return p.NeedInt(i)
}

// NeedInt returns argument i, which must be an integer.
func (p *Params) NeedInt(i int) int {
	number, ok := asIndex(p.Value(i, nil))
	if !ok {
		p.refuse(i, "an integer")
	}
	return number
}

// Items returns the items of argument i, which must be iterable.
func (p *Params) Items(i int) []value.Value {
	items, err := Items(p.Value(i, nil))
	p.Fail(err)
	return items
}

// Fail records err, unless there is a fault already.
func (p *Params) Fail(err error) {
	if p.Err == nil {
		p.Err = err
	}
}

// Return gives v, or the fault if there is one.
func (p *Params) Return(v value.Value) (value.Value, error) {
	if p.Err != nil {
		return nil, p.Err
	}
	return v, nil
}

func (p *Params) refuse(i int, wanted string) {
	p.Fail(fmt.Errorf("the argument '%s' must be %s, not '%s'", p.names[i], wanted, typeOf(p.Value(i, nil))))
}

// constant is the result of a method that has no parameters and no effect.
func constant(args value.Args, result value.Value) (value.Value, error) {
	p := Bind(args, 0)
	return p.Return(result)
}

// effect runs a method that has no parameters and returns None.
func effect(args value.Args, change func()) (value.Value, error) {
	p := Bind(args, 0)
	if p.Err == nil {
		change()
	}
	return p.Return(value.None)
}

func typeOf(v value.Value) string { return value.OrNone(v).Type() }

// TextResult turns the result of a function that builds text into a value.
func TextResult(text string, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.Str(text), nil
}
