package expr

import (
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// Markup is text that is already safe as HTML. Filters other than those of FilterTakesMarkup, and
// functions, receive it as a plain value.Str.
type Markup = builtin.Markup

// FilterTakesMarkup reports whether a filter tells Markup from other text.
func FilterTakesMarkup(name string) bool {
	switch name {
	case "escape", "e", "safe", "default", "d", "string", "join":
		return true
	}
	return false
}

// Plain returns Markup as a value.Str, and any other value as it is.
func Plain(v value.Value) value.Value { return builtin.Plain(v) }

// Escape returns v as HTML, unless it is Markup already.
func Escape(v value.Value) Markup { return builtin.Escape(v) }

func isMarkup(v value.Value) bool {
	_, ok := v.(Markup)
	return ok
}
