package builtin

import (
	"html"
	"iter"
	"slices"
	"unicode/utf8"

	"gosalt/internal/value"
)

// Markup is a string that is not escaped again: the result of |safe and |escape.
type Markup string

// Escape returns v as text that is safe in HTML.
func Escape(v value.Value) Markup {
	if safe, ok := v.(Markup); ok {
		return safe
	}
	return Markup(html.EscapeString(value.TypedText(v)))
}

// Plain returns Markup as a Str, and any other value as it is.
func Plain(v value.Value) value.Value {
	if safe, ok := v.(Markup); ok {
		return value.Str(safe)
	}
	return v
}

func (Markup) Type() string { return "Markup" }

func (m Markup) Text() string { return string(m) }

func (m Markup) Repr() string { return "Markup(" + value.Repr(value.Str(m)) + ")" }

func (m Markup) Len() int { return utf8.RuneCountInString(string(m)) }

func (m Markup) Equal(other value.Value) bool {
	text, ok := Plain(other).(value.Str)
	return ok && string(text) == string(m)
}

func (m Markup) Values() iter.Seq[value.Value] {
	chars, _ := value.Items(value.Str(m))
	return slices.Values(chars)
}
