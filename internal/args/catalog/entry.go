package catalog

import (
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Entry documents a function, or another set of named values.
type Entry struct {
	Name, Doc  string
	Parameters []*args.Parameter
}

// Catalog documents all that gosalt takes. Its lists are sorted by name.
type Catalog struct {
	States, Functions []Entry
	// Globals are the arguments of every state.
	Globals, Requisites, Settings Entry
}

// Describe returns the entries of functions, sorted by name.
func Describe[F any](definitions iter.Seq[args.Definition[F]]) []Entry {
	var entries []Entry
	for definition := range definitions {
		entries = append(entries, Entry{definition.Name, definition.Doc, args.Parameters(definition.New())})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// Module returns the part of the name before the dot.
func (e Entry) Module() string {
	module, _, _ := strings.Cut(e.Name, ".")
	return module
}

// Modules returns the modules of sorted entries.
func Modules(entries []Entry) []string {
	modules := make([]string, len(entries))
	for i, entry := range entries {
		modules[i] = entry.Module()
	}
	return slices.Compact(modules)
}

// Select returns the entries of a function or a module.
func Select(entries []Entry, name string) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Name != name && e.Module() != name })
}

// Effective returns the parameters that gosalt acts on.
func (e Entry) Effective() []*args.Parameter {
	return slices.DeleteFunc(slices.Clone(e.Parameters), func(p *args.Parameter) bool { return p.Kind == args.Lacking || p.Kind == args.Ignored })
}

// remarks names the other parameters, a sentence for each kind.
func (e Entry) remarks(quote string) (remarks []string) {
	for _, kind := range []args.Kind{args.Lacking, args.Ignored} {
		var names []string
		for _, parameter := range e.Parameters {
			if parameter.Kind == kind {
				names = append(names, parameter.Names...)
			}
		}
		lead := "Not supported: "
		if kind == args.Ignored {
			lead = "Accepted, without effect: "
		}
		if len(names) > 0 {
			remarks = append(remarks, lead+quote+strings.Join(names, quote+", "+quote)+quote+".")
		}
	}
	return remarks
}

// spellings returns a parameter's names, with Python's stars for one that takes all others.
func spellings(p *args.Parameter) []string {
	switch p.Kind {
	case args.Rest:
		return []string{"*" + p.Names[0]}
	case args.Extra:
		return []string{"**" + p.Names[0]}
	}
	return p.Names
}

// form is what a parameter takes. It is empty for a type that reads itself, whose doc tells.
type form string

const (
	text    form = "text"
	boolean form = "true or false"
	integer form = "whole number"
	number  form = "number"
	seconds form = "seconds"
	path    form = "path"
	mode    form = "mode"
	mapping form = "mapping"
	list    form = "list"
)

func formOf(p *args.Parameter) form {
	declared := p.Type
	if declared == nil || p.Kind != args.Ordinary {
		return ""
	}
	if declared.Kind() == reflect.Pointer {
		declared = declared.Elem()
	}
	switch declared {
	case reflect.TypeFor[host.Path]():
		return path
	case reflect.TypeFor[host.Mode]():
		return mode
	case reflect.TypeFor[time.Duration]():
		return seconds
	case reflect.TypeFor[value.Dict]():
		return mapping
	}
	if reflect.PointerTo(declared).Implements(reflect.TypeFor[args.Decoder]()) {
		return ""
	}
	switch declared.Kind() {
	case reflect.String:
		return text
	case reflect.Bool:
		return boolean
	case reflect.Int, reflect.Int64:
		return integer
	case reflect.Float64:
		return number
	case reflect.Slice:
		return list
	}
	return ""
}
