package expr

import (
	"slices"

	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// Markup is text that is already safe as HTML. Filters other than those of FilterTakesMarkup, and
// functions, receive it as a plain value.Str.
type Markup = builtin.Markup

// FilterTakesMarkup reports whether a filter tells Markup from other text.
func FilterTakesMarkup(name string) bool {
	switch name {
	case "escape", "e", "safe", "default", "d", "string", "join", "replace", "pprint":
		return true
	}
	return false
}

// Plain returns Markup as a value.Str, and any other value as it is.
func Plain(v value.Value) value.Value { return builtin.Plain(v) }

// Escape returns v as HTML, unless it is Markup already.
func Escape(v value.Value) Markup { return builtin.Escape(v) }

// keepsMarkup reports whether a filter or a method of Markup gives Markup again.
func keepsMarkup(name string) bool {
	switch name {
	case "capitalize", "center", "expandtabs", "format", "indent", "ljust", "lower", "lstrip", "rjust", "rstrip",
		"strip", "swapcase", "trim", "truncate", "upper", "zfill":
		return true
	}
	return false
}

// onMarkup runs such a filter or method. What it puts into the text is escaped.
func onMarkup(name string, args value.Args, run func(value.Args) (value.Value, error)) (value.Value, error) {
	if name == "format" || name == "replace" {
		args = mapArgs(args, func(given value.Value) value.Value {
			if builtin.IsNumber(given) {
				return given
			}
			return value.Str(Escape(given))
		})
	}
	result, err := run(plainArgs(args))
	if text, ok := result.(value.Str); ok {
		return Markup(text), err
	}
	return result, err
}

// markupAttr is builtin.Attr for Markup.
func markupAttr(owner Markup, name string) value.Value {
	method, ok := builtin.Attr(owner, name).(*value.Func)
	switch {
	case !ok:
		return nil
	case !keepsMarkup(name) && name != "replace" && name != "title":
		return method
	}
	return &value.Func{Name: name, Run: func(args value.Args) (value.Value, error) { return onMarkup(name, args, method.Run) }}
}

// plainArgs returns args without Markup.
func plainArgs(args value.Args) value.Args {
	holdsMarkup := func(entry value.Entry) bool { return isMarkup(entry.Value) }
	if slices.ContainsFunc(args.Positional, isMarkup) || slices.ContainsFunc(args.Keywords.Entries(), holdsMarkup) {
		return mapArgs(args, Plain)
	}
	return args
}

func mapArgs(args value.Args, convert func(value.Value) value.Value) value.Args {
	converted := value.Args{Keywords: value.NewDict()}
	for _, given := range args.Positional {
		converted.Positional = append(converted.Positional, convert(given))
	}
	for name, given := range args.Keywords.All() {
		converted.Keywords.Set(name, convert(given))
	}
	return converted
}

func isMarkup(v value.Value) bool {
	_, ok := v.(Markup)
	return ok
}
