package jinja

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// withGlobals adds Jinja's own functions to a library.
type withGlobals struct{ expr.Library }

func (w withGlobals) Global(name string) value.Value {
	if found := w.Library.Global(name); found != nil {
		return found
	}
	switch name {
	case "range":
		return Function(name, newRange)
	case "dict":
		return Function(name, newDict)
	case "namespace":
		return Function(name, newNamespace)
	case "cycler":
		return Function(name, newCycler)
	case "joiner":
		return Function(name, newJoiner)
	case "lipsum":
		return Function(name, lipsum)
	}
	return nil
}

func (w withGlobals) GlobalNames() []string {
	return slices.Concat(w.Library.GlobalNames(), []string{"range", "dict", "namespace", "cycler", "joiner", "lipsum"})
}

// Function returns run as a value whose errors start with its name.
func Function(name string, run func(value.Args) (value.Value, error)) *value.Func {
	return &value.Func{Name: name, Run: func(args value.Args) (value.Value, error) {
		result, err := run(args)
		return result, expr.Blame(name, err)
	}}
}

func newDict(args value.Args) (value.Value, error) {
	dict := value.NewDict()
	return dict, builtin.UpdateDict(dict, args)
}

func newNamespace(args value.Args) (value.Value, error) {
	namespace := &expr.Namespace{Attributes: value.NewDict()}
	return namespace, builtin.UpdateDict(namespace.Attributes, args)
}

// MaxRange is the most items in a range(), as in Salt.
const MaxRange = 100_000

// intRange is Python's range.
type intRange struct{ start, stop, step int }

func newRange(args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 1, "start", "stop", "step")
	made := intRange{stop: p.NeedInt(0), step: p.Int(2, 1)}
	if len(args.Positional) > 1 {
		made.start, made.stop = made.stop, p.NeedInt(1)
	}
	switch {
	case args.Keywords.Len() > 0:
		p.Fail(errors.New("takes no named arguments"))
	case made.step == 0:
		p.Fail(errors.New("the step cannot be zero"))
	case made.count() > MaxRange:
		p.Fail(fmt.Errorf("it has more than the limit of %d items", MaxRange))
	}
	return p.Return(made)
}

// count works in unsigned numbers, where the distance between any two ints fits.
func (r intRange) count() uint {
	switch {
	case r.step > 0 && r.start < r.stop:
		return (uint(r.stop-r.start)-1)/uint(r.step) + 1
	case r.step < 0 && r.start > r.stop:
		return (uint(r.start-r.stop)-1)/uint(-r.step) + 1
	}
	return 0
}

func (intRange) Type() string { return "range" }

func (r intRange) Len() int { return int(r.count()) }

func (r intRange) At(i int) value.Value { return value.Int(r.start + i*r.step) }

func (r intRange) Values() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for i := range r.Len() {
			if !yield(r.At(i)) {
				return
			}
		}
	}
}

func (r intRange) Attr(name string) value.Value {
	if i := slices.Index([]string{"start", "stop", "step"}, name); i >= 0 {
		return value.Int([]int{r.start, r.stop, r.step}[i])
	}
	return builtin.Attr(r.tuple(), name)
}

func (r intRange) tuple() *value.Tuple { return value.NewTuple(slices.Collect(r.Values())...) }

func (r intRange) Equal(other value.Value) bool {
	that, ok := other.(intRange)
	length := r.Len()
	return ok && length == that.Len() && (length == 0 || r.start == that.start) && (length <= 1 || r.step == that.step)
}

func (r intRange) Repr() string {
	if r.step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.start, r.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.start, r.stop, r.step)
}

// cycler goes round its items.
type cycler struct {
	items    []value.Value
	position int
}

func newCycler(args value.Args) (value.Value, error) {
	if len(args.Positional) == 0 {
		return nil, errors.New("needs at least one item")
	}
	return &cycler{items: args.Positional}, nil
}

func (*cycler) Type() string { return "Cycler" }

func (c *cycler) Attr(name string) value.Value {
	switch name {
	case "current":
		return c.items[c.position]
	case "pos":
		return value.Int(c.position)
	case "items":
		return value.NewTuple(c.items...)
	case "next":
		return Function(name, func(value.Args) (value.Value, error) {
			current := c.items[c.position]
			c.position = (c.position + 1) % len(c.items)
			return current, nil
		})
	case "reset":
		return Function(name, func(value.Args) (value.Value, error) {
			c.position = 0
			return value.None, nil
		})
	}
	return nil
}

func newJoiner(args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "sep")
	separator, next := p.Value(0, value.Str(", ")), value.Value(value.Str(""))
	return p.Return(Function("joiner", func(value.Args) (value.Value, error) {
		current := next
		next = separator
		return current, nil
	}))
}

// lipsum gives the same words each time, where Jinja's are random and would change a file at every run.
func lipsum(args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "n", "html", "min", "max")
	count, html, length := p.Int(0, 5), p.Bool(1, true), max(1, p.Int(2, 20)/2+p.Int(3, 100)/2)
	if err := errors.Join(p.Err, builtin.CheckItems(length, max(count, 1))); err != nil {
		return nil, err
	}
	vocabulary := strings.Fields("lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor")
	words := slices.Repeat(vocabulary, length/len(vocabulary)+1)[:length]
	paragraph := "L" + strings.Join(words, " ")[1:] + "."
	if html {
		return expr.Markup(strings.Join(slices.Repeat([]string{"<p>" + paragraph + "</p>"}, max(count, 0)), "\n")), nil
	}
	return value.Str(strings.Join(slices.Repeat([]string{paragraph}, max(count, 0)), "\n\n")), nil
}
