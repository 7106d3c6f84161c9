package expr

import (
	"iter"
	"strings"
	"unicode/utf8"

	"gosalt/internal/value"
)

// Markup is text that is already safe as HTML. Filters other than those of FilterTakesMarkup, and
// functions, receive it as a plain value.Str.
type Markup string

// FilterTakesMarkup reports whether a filter tells Markup from other text.
func FilterTakesMarkup(name string) bool {
	switch name {
	case "escape", "e", "safe", "default", "d", "string", "join":
		return true
	}
	return false
}

// Plain returns Markup as a value.Str, and any other value as it is.
func Plain(v value.Value) value.Value {
	if markup, ok := v.(Markup); ok {
		return value.Str(markup)
	}
	return v
}

// Escape returns v as HTML, unless it is Markup already.
func Escape(v value.Value) Markup {
	if markup, ok := v.(Markup); ok {
		return markup
	}
	text := value.Text(v)
	if !strings.ContainsAny(text, `&<>'"`) {
		return Markup(text)
	}
	return Markup(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;").Replace(text))
}

// Type implements value.Value.
func (Markup) Type() string { return "Markup" }

// Text implements value.HasText.
func (m Markup) Text() string { return string(m) }

// Repr implements value.HasRepr.
func (m Markup) Repr() string { return "Markup(" + value.Repr(value.Str(m)) + ")" }

// Len implements value.Sized.
func (m Markup) Len() int { return utf8.RuneCountInString(string(m)) }

// Equal implements value.HasEqual.
func (m Markup) Equal(other value.Value) bool { return Plain(other) == value.Str(m) }

// Values implements value.Iterable.
func (m Markup) Values() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for _, char := range string(m) {
			if !yield(value.Str(char)) {
				return
			}
		}
	}
}
