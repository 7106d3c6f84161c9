package heat

import (
	"slices"
	"strings"

	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

const markStart, markEnd = "<<cloud:", ">>"

// opaque is a value that cannot be shown in full: only the cloud knows it, it is hidden, or it is a text
// with such parts. Functions pass it on, so nothing that is made from a hidden value can give that away.
type opaque struct {
	text string
	// hidden is the real value of a hidden parameter, for conditions, counts and constraints.
	hidden value.Value
	// config is the software config whose ID this is.
	config *resource
}

func (*opaque) Type() string   { return "str" }
func (o *opaque) Text() string { return o.text }

func (o *opaque) Equal(other value.Value) bool {
	if o.hidden != nil {
		return value.Equal(o.hidden, reveal(other))
	}
	return isOpaque(other) && o.text == value.Text(other) && !strings.Contains(o.text, secret.Mask)
}

func inCloud(what string) *opaque { return &opaque{text: markStart + what + markEnd} }

// failed stands for a value that has been reported on, and keeps further findings from following from it.
func failed() *opaque { return inCloud("unknown") }

func hide(v value.Value) *opaque {
	return &opaque{text: secret.Mask, hidden: v}
}

// derived stands for what a function makes of an opaque value.
func derived(function string, from value.Value) *opaque {
	if strings.Contains(value.Text(from), markStart) {
		return inCloud(function)
	}
	return &opaque{text: secret.Mask}
}

func isOpaque(v value.Value) bool {
	_, ok := v.(*opaque)
	return ok
}

func isText(v value.Value) bool {
	_, ok := v.(value.Str)
	return ok || isOpaque(v)
}

// firstOpaque searches v, and what it holds down to the given depth. It returns nil if all is known.
func firstOpaque(v value.Value, depth int) value.Value {
	if isOpaque(v) {
		return v
	}
	if depth == 0 {
		return nil
	}
	switch v := v.(type) {
	case *value.Dict:
		for _, item := range v.All() {
			if found := firstOpaque(item, depth-1); found != nil {
				return found
			}
		}
	case *value.List:
		for _, item := range v.Items {
			if found := firstOpaque(item, depth-1); found != nil {
				return found
			}
		}
	}
	return nil
}

func holdsOpaque(v value.Value) bool { return firstOpaque(v, -1) != nil }

// madeOf returns text, which is opaque if any of its ingredients is.
func madeOf(text string, ingredients ...value.Value) value.Value {
	if slices.ContainsFunc(ingredients, holdsOpaque) {
		return &opaque{text: text}
	}
	return value.Str(text)
}

// mapLeaves copies v with each scalar changed.
func mapLeaves(v value.Value, change func(value.Value) value.Value) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		entries := slices.Clone(v.Entries())
		for i := range entries {
			entries[i].Value = mapLeaves(entries[i].Value, change)
		}
		return value.DictOf(entries)
	case *value.List:
		changed := &value.List{Items: make([]value.Value, len(v.Items)), Places: v.Places}
		for i, item := range v.Items {
			changed.Items[i] = mapLeaves(item, change)
		}
		return changed
	}
	return change(v)
}

// plain returns v as it is shown.
func plain(v value.Value) value.Value {
	return mapLeaves(v, func(leaf value.Value) value.Value {
		if isOpaque(leaf) {
			return value.Str(value.Text(leaf))
		}
		return leaf
	})
}

// reveal returns v with the real values of hidden parameters. The result must reach no message.
func reveal(v value.Value) value.Value {
	return mapLeaves(v, func(leaf value.Value) value.Value {
		if masked, ok := leaf.(*opaque); ok && masked.hidden != nil {
			return reveal(masked.hidden)
		}
		return leaf
	})
}

// pieces splits a text so that its marks, which no replacement may touch, stand at the odd indexes.
func pieces(v value.Value) []string {
	var found []string
	rest := value.Text(v)
	for isOpaque(v) {
		before, mark, _ := strings.Cut(rest, markStart)
		what, after, ok := strings.Cut(mark, markEnd)
		if !ok {
			break
		}
		found, rest = append(found, before, markStart+what+markEnd), after
	}
	return append(found, rest)
}

// substitute replaces key in a text, and leaves any other value as it is.
func substitute(v value.Value, key string, with value.Value) (value.Value, error) {
	text, replacement := value.Text(v), value.Text(with)
	if !isText(v) || !strings.Contains(text, key) {
		return v, nil
	}
	if len(text)+strings.Count(text, key)*(len(replacement)-len(key)) > maxText {
		return nil, errLongText{}
	}
	parts := pieces(v)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], key, replacement)
	}
	if changed := strings.Join(parts, ""); changed != text {
		return madeOf(changed, v, with), nil
	}
	return v, nil
}
