package filters

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

const pageWidth = 80

// prettyPrinter lays data out as Python's pprint does: on one line if that fits, else an item a line.
type prettyPrinter struct {
	strings.Builder
}

// spot is where a value starts, and how much must still fit on its last line.
type spot struct{ column, reserved, depth int }

func prettyPrint(input value.Value) (value.Value, error) {
	var p prettyPrinter
	p.print(withSortedKeys(input), spot{})
	return value.Str(p.String()), builtin.CheckText(p.Len(), 1)
}

// withSortedKeys copies v with its dicts sorted. An ordered dict prints in its own order, and so
// does all that it holds while it fits on a line.
func withSortedKeys(v value.Value) value.Value {
	sortEach := func(items []value.Value) []value.Value {
		copies, _ := applyAll(items, func(item value.Value) (value.Value, error) { return withSortedKeys(item), nil })
		return copies
	}
	switch v := v.(type) {
	case *value.List:
		return value.NewList(sortEach(v.Items)...)
	case *value.Tuple:
		return value.NewTuple(sortEach(v.Items)...)
	case *value.Dict:
		if v.Ordered {
			return v
		}
		entries := slices.Clone(v.Entries())
		slices.SortStableFunc(entries, func(a, b value.Entry) int { return anyOrder(a.Key, b.Key) })
		for i := range entries {
			entries[i].Value = withSortedKeys(entries[i].Value)
		}
		return value.DictOf(entries)
	}
	return v
}

// anyOrder puts values that have no order in that of their types' names.
func anyOrder(a, b value.Value) int {
	if order, err := value.Compare(a, b); err == nil {
		return order
	}
	return cmp.Compare(a.Type(), b.Type())
}

func (p *prettyPrinter) print(v value.Value, at spot) {
	if p.Len() > builtin.MaxText {
		return
	}
	flat := value.TypedRepr(v)
	if expr.IsUndefined(v) || !value.Truth(v) || utf8.RuneCountInString(flat) <= pageWidth-at.column-at.reserved {
		p.WriteString(flat)
		return
	}
	switch v := v.(type) {
	case *value.List:
		p.printItems("[", v.Items, "]", at)
	case *value.Tuple:
		closing := ")"
		if v.Len() == 1 {
			closing = ",)"
		}
		p.printItems("(", v.Items, closing, at)
	case *value.Set:
		p.printItems("{", slices.SortedFunc(v.Values(), anyOrder), "}", at)
	case *value.Dict:
		p.printDict(v, at)
	case value.Str:
		p.printText(string(v), at)
	default:
		p.WriteString(flat)
	}
}

// block writes count items beneath each other, between brackets.
func (p *prettyPrinter) block(opening string, count int, closing string, at spot, item func(int, spot)) {
	p.WriteString(opening)
	for i := range count {
		inner := spot{at.column + len(opening), len(","), at.depth + 1}
		if i > 0 && p.Len() <= builtin.MaxText {
			p.WriteString(",\n" + strings.Repeat(" ", inner.column))
		}
		if i == count-1 {
			inner.reserved = at.reserved + len(closing)
		}
		item(i, inner)
	}
	p.WriteString(closing)
}

func (p *prettyPrinter) printItems(opening string, items []value.Value, closing string, at spot) {
	p.block(opening, len(items), closing, at, func(i int, inner spot) { p.print(items[i], inner) })
}

func (p *prettyPrinter) printDict(dict *value.Dict, at spot) {
	if dict.Ordered {
		const opening = "OrderedDict("
		p.WriteString(opening)
		pairs := value.NewList(slices.Collect(builtin.Pairs(dict).Values())...)
		p.print(withSortedKeys(pairs), spot{at.column + len(opening), at.reserved + len(")"), at.depth + 1})
		p.WriteString(")")
		return
	}
	p.block("{", dict.Len(), "}", at, func(i int, inner spot) {
		entry := dict.Entries()[i]
		label := value.TypedRepr(entry.Key) + ": "
		p.WriteString(label)
		inner.column += utf8.RuneCountInString(label)
		p.print(entry.Value, inner)
	})
}

// printText writes a long string as adjacent literals, cut after line ends and spaces.
func (p *prettyPrinter) printText(text string, at spot) {
	if at.depth == 0 {
		at.column, at.reserved = at.column+1, at.reserved+1
	}
	literals := splitLiteral(text, pageWidth-at.column, at.reserved)
	joined, err := builtin.Join(literals, "\n"+strings.Repeat(" ", at.column))
	if err != nil {
		joined = value.Repr(value.Str(text))
	} else if at.depth == 0 && len(literals) > 1 {
		joined = "(" + joined + ")"
	}
	p.WriteString(joined)
}

func splitLiteral(text string, width, reserved int) (literals []string) {
	lines, _ := builtin.SplitLines(text, true)
	for i, line := range lines {
		current := ""
		for line != "" {
			rest := strings.TrimLeftFunc(line, func(char rune) bool { return !builtin.IsSpace(char) })
			rest = strings.TrimLeftFunc(rest, builtin.IsSpace)
			next := line[:len(line)-len(rest)]
			line = rest
			if line == "" && i == len(lines)-1 {
				width -= reserved
			}
			if current != "" && utf8.RuneCountInString(value.Repr(value.Str(current+next))) > width {
				literals, current = append(literals, value.Repr(value.Str(current))), ""
			}
			current += next
		}
		literals = append(literals, value.Repr(value.Str(current)))
	}
	return literals
}
