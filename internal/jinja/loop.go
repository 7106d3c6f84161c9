package jinja

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// loopState is the variable loop. It reads its list as late as it can, since the content may add
// to the list, or change what the loop's if tests.
type loopState struct {
	loop  *forLoop
	frame *frame
	list  *value.List
	// items are those that have passed the loop's if, out of the first `tested` of the list.
	items         []value.Value
	tested        int
	index, depth  int
	lastChangedTo *value.Tuple
	// err is a fault of the loop's if, which ends the loop.
	err error
}

func newLoopState(loop *forLoop, f *frame, sequence value.Value, depth int) (*loopState, error) {
	list, isList := sequence.(*value.List)
	if !isList {
		items, err := f.scope.Items(sequence)
		if err = f.scope.Check(loop.pos, err); err != nil {
			return nil, err
		}
		list = value.NewList(items...)
	}
	return &loopState{loop: loop, frame: f, list: list, depth: depth}, nil
}

// has reports whether there is an item at index, and makes items reach it.
func (l *loopState) has(index int) bool {
	if l.loop.keeps == nil {
		l.items = l.list.Items
		return index < len(l.items)
	}
	for l.err == nil && len(l.items) <= index && l.tested < len(l.list.Items) {
		item, scope, kept := l.list.Items[l.tested], l.frame.scope.Child(), false
		l.tested++
		l.err = l.loop.assign(scope, item)
		if l.err == nil {
			kept, l.err = l.loop.keeps(scope)
		}
		if kept {
			l.items = append(l.items, item)
		}
	}
	return l.err == nil && index < len(l.items)
}

func (*loopState) Type() string { return "LoopContext" }

func (l *loopState) Len() int {
	l.has(math.MaxInt)
	return len(l.items)
}

func (l *loopState) Repr() string { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.Len()) }

func (*loopState) Names() iter.Seq[string] {
	return strings.FieldsSeq("index index0 revindex revindex0 first last length depth depth0 previtem nextitem cycle changed")
}

func (l *loopState) Attr(name string) value.Value {
	switch name {
	case "index":
		return value.Int(l.index + 1)
	case "index0":
		return value.Int(l.index)
	case "revindex":
		return value.Int(l.Len() - l.index)
	case "revindex0":
		return value.Int(l.Len() - l.index - 1)
	case "first":
		return value.Bool(l.index == 0)
	case "last":
		return value.Bool(!l.has(l.index + 1))
	case "length":
		return value.Int(l.Len())
	case "depth":
		return value.Int(l.depth + 1)
	case "depth0":
		return value.Int(l.depth)
	case "previtem":
		return l.neighbour(l.index-1, "there is no previous item")
	case "nextitem":
		return l.neighbour(l.index+1, "there is no next item")
	case "cycle":
		return &value.Func{Name: name, Run: l.cycle}
	case "changed":
		return &value.Func{Name: name, Run: l.changed}
	}
	return nil
}

func (l *loopState) neighbour(index int, absence string) value.Value {
	if index < 0 || !l.has(index) {
		return l.frame.scope.Undefined(absence)
	}
	return l.items[index]
}

func (l *loopState) cycle(args value.Args) (value.Value, error) {
	if len(args.Positional) == 0 {
		return nil, errors.New("loop.cycle() needs at least one item")
	}
	return args.Positional[l.index%len(args.Positional)], nil
}

func (l *loopState) changed(args value.Args) (value.Value, error) {
	before := l.lastChangedTo
	l.lastChangedTo = value.NewTuple(args.Positional...)
	return value.Bool(before == nil || !value.Equal(before, l.lastChangedTo)), nil
}

func (l *loopState) Call(args value.Args) (value.Value, error) { return l.CallIn(l.frame.scope, args) }

// CallIn runs a recursive loop on another sequence.
func (l *loopState) CallIn(caller *expr.Scope, args value.Args) (value.Value, error) {
	if !l.loop.recursive {
		return nil, errors.New("loop can be called only in a loop that is marked recursive")
	}
	given, err := args.Match(1, "iterable")
	if err != nil {
		return nil, fmt.Errorf("loop %w", err)
	}
	return l.frame.invoke(caller, l.frame.scope, func(f *frame) error { return l.loop.run(f, given[0], l.depth+1) })
}
