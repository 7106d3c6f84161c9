// Package filters holds the built-in filters and tests of Jinja 3.1. It leaves out the four that
// Salt replaces with its own: max, min, tojson and unique.
package filters

import (
	"maps"
	"slices"
	"sync"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// Filter returns the filter of that name, or nil.
func Filter(name string) expr.Filter { return filterTable()[name] }

// FilterNames returns the names of all filters, sorted.
func FilterNames() []string { return slices.Sorted(maps.Keys(filterTable())) }

var filterTable = sync.OnceValue(func() map[string]expr.Filter {
	return map[string]expr.Filter{
		"abs":            bare(abs),
		"attr":           attr,
		"batch":          batch,
		"capitalize":     strMethod("capitalize"),
		"center":         center,
		"count":          bare(length),
		"d":              orDefault,
		"default":        orDefault,
		"dictsort":       dictSort,
		"e":              bare(escape),
		"escape":         bare(escape),
		"filesizeformat": fileSizeFormat,
		"first":          chooser(first),
		"float":          toFloat,
		"forceescape":    bare(escape), // Markup reaches it as plain text
		"format":         format,
		"groupby":        groupBy,
		"indent":         indent,
		"int":            toInt,
		"items":          bare(items),
		"join":           join,
		"last":           chooser(last),
		"length":         bare(length),
		"list":           bare(toList),
		"lower":          strMethod("lower"),
		"map":            mapItems,
		"pprint":         bare(prettyPrint),
		"random":         chooser(random),
		"reject":         selection{keep: false}.filter,
		"rejectattr":     selection{keep: false, byAttribute: true}.filter,
		"replace":        replace,
		"reverse":        bare(reverse),
		"round":          round,
		"safe":           bare(safe),
		"select":         selection{keep: true}.filter,
		"selectattr":     selection{keep: true, byAttribute: true}.filter,
		"slice":          columns,
		"sort":           sortItems,
		"string":         bare(toString),
		"striptags":      bare(stripTags),
		"sum":            sum,
		"title":          bare(title),
		"trim":           strMethod("strip"),
		"truncate":       truncate,
		"upper":          strMethod("upper"),
		"urlencode":      bare(urlEncode),
		"urlize":         urlize,
		"wordcount":      bare(wordCount),
		"wordwrap":       wordWrap,
		"xmlattr":        xmlAttr,
	}
})

// bare makes a filter that takes no arguments.
func bare(run func(value.Value) (value.Value, error)) expr.Filter {
	return func(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
		if _, err := args.Match(0); err != nil {
			return nil, err
		}
		return run(input)
	}
}

func orDefault(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "default_value", "boolean")
	if expr.IsUndefined(input) || p.Bool(1, false) && !value.Truth(input) {
		return p.Return(p.Value(0, value.Str("")))
	}
	return p.Return(input)
}

// attr is like input.name, but never gives the item of a dict.
func attr(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 1, "name")
	name := p.NeedStr(0)
	if p.Err != nil {
		return nil, p.Err
	}
	if _, ok := input.(*value.Dict); ok && !builtin.HasMethod(input, name) {
		return rt.Undefined("a dict has no attribute '" + name + "'"), nil
	}
	return rt.Attr(input, name)
}
