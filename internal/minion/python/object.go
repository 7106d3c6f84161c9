package python

import (
	"context"
	"iter"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// origin is the call that gave a template an object, and the way back to its child.
type origin struct {
	ctx    context.Context
	runner *Runner
	scope  Scope
}

// object stands for a Python object that no value can copy. The child keeps it until the run ends.
type object struct {
	Handle    string `salt:"handle"`
	TypeName  string `salt:"type"`
	FirstText string `salt:"text"`
	Ability   string `salt:"ability"`

	origin *origin
}

type (
	function   struct{ *object }
	collection struct{ *object }
)

// newObject gives only the text without an origin.
func newObject(from *origin, fields []value.Value) (value.Value, error) {
	o := &object{origin: from}
	if err := args.Bind(o, value.Positional(fields...)); err != nil {
		return nil, errMalformed
	}
	switch {
	case from == nil:
		return value.Str(o.FirstText), nil
	case o.Ability == "call":
		return function{o}, nil
	case o.Ability == "iterate":
		return collection{o}, nil
	}
	return o, nil
}

// reference lets the child that keeps the object find it again, and any other take its text.
func (o *object) reference() []value.Value {
	return []value.Value{value.Str(o.Handle), value.Str(o.FirstText)}
}

func (o *object) use(action string, operands ...value.Value) (value.Value, error) {
	from := o.origin
	return from.runner.request(from.ctx, from.scope, nil, "use", value.Str(action), o, value.NewList(operands...))
}

// ask is use for the questions that cannot fail a template. It returns nil after an exception.
func (o *object) ask(action string, operands ...value.Value) value.Value {
	answer, err := o.use(action, operands...)
	if err != nil {
		o.origin.scope.Env.Log.Error("cannot use a " + o.TypeName + " from Python: " + err.Error())
	}
	return answer
}

func (o *object) Type() string { return o.TypeName }

func (o *object) Text() string {
	if text, err := o.use("str"); err == nil {
		return value.Text(text)
	}
	return o.FirstText
}

func (o *object) Repr() string { return value.Text(o.ask("repr")) }

func (o *object) Truth() bool { return value.Truth(o.ask("bool")) }

func (o *object) Equal(other value.Value) bool {
	equal, err := o.use("equal", other)
	return err == nil && value.Truth(equal)
}

func (o *object) Attr(name string) value.Value {
	found, _ := o.use("attribute", value.Str(name)) // Lacks tells why, should the template go on to use it
	return found
}

func (o *object) Lacks(name string) error {
	_, err := o.use("attribute", value.Str(name))
	return err
}

func (f function) Call(arguments value.Args) (value.Value, error) {
	return f.use("call", value.NewList(arguments.Positional...), arguments.Keywords.Copy())
}

func (c collection) Has(item value.Value) bool { return value.Truth(c.ask("contains", item)) }

func (c collection) Len() int {
	length, _ := value.AsInt(c.ask("len"))
	return int(length)
}

func (c collection) At(i int) value.Value { return c.ask("item", value.Int(i)) }

// Values fetches a few at a time, since a network has millions of addresses.
func (c collection) Values() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		cursor, started := c.ask("iterate").(*object)
		for started {
			batch, _ := value.Items(cursor.ask("next"))
			if len(batch) == 0 || slices.ContainsFunc(batch, func(item value.Value) bool { return !yield(item) }) {
				return
			}
		}
	}
}
