package high

import (
	"iter"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Reference is how a requisite names other states.
type Reference struct {
	// Module is a state module, AnyModule or WholeSLS.
	Module string
	// Target is an ID, a name, an SLS, or a glob of those.
	Target string
}

// The modules of a Reference that are none.
const (
	AnyModule = "id"
	WholeSLS  = "sls"
)

// String returns the reference as it is written.
func (r Reference) String() string { return r.Module + ": " + r.Target }

func (r Reference) value() value.Value { return value.NewDict().With(r.Module, value.Str(r.Target)) }

// IsRequisite reports whether an argument holds references.
func IsRequisite(name string) bool {
	switch name {
	case "require_in", "watch_in", "onchanges_in", "onfail_in", "prereq_in", "listen_in", "use", "use_in":
		return true
	}
	return accumulates(name)
}

// accumulates reports whether extend adds to an argument instead of replacing it.
func accumulates(name string) bool {
	switch name {
	case "require", "require_any", "watch", "watch_any", "onchanges", "onchanges_any",
		"onfail", "onfail_any", "onfail_all", "prereq", "prerequired", "listen":
		return true
	}
	return false
}

// References yields what a requisite names, and where.
func References(argument value.Entry) iter.Seq2[Reference, diag.Pos] {
	return func(yield func(Reference, diag.Pos) bool) {
		for item, pos := range referenceItems(argument) {
			if reference, ok := parseReference(item); ok && !yield(reference, pos) {
				return
			}
		}
	}
}

// referenceItems also takes a mapping or one ID in place of the list.
func referenceItems(argument value.Entry) iter.Seq2[value.Value, diag.Pos] {
	return func(yield func(value.Value, diag.Pos) bool) {
		switch items := argument.Value.(type) {
		case value.NoneType:
		case *value.List:
			for i, item := range items.Items {
				if !yield(item, items.Pos(i).Or(argument.Pos)) {
					return
				}
			}
		case *value.Dict:
			for _, entry := range items.Entries() {
				if !yield(value.DictOf([]value.Entry{entry}), entry.Pos.Or(argument.Pos)) {
					return
				}
			}
		default:
			yield(items, argument.Pos)
		}
	}
}

func parseReference(item value.Value) (Reference, bool) {
	reference := Reference{Module: AnyModule}
	if pair, ok := item.(*value.Dict); ok && pair.Len() > 0 {
		reference.Module, item = value.Text(pair.Entries()[0].Key), pair.Entries()[0].Value
	} else if _, ok := item.(value.Str); !ok {
		return reference, false
	}
	reference.Target = value.Text(item)
	return reference, value.Hashable(item)
}
