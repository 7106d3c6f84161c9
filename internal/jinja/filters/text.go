package filters

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func asStr(input value.Value) value.Str { return value.Str(value.TypedText(input)) }

// needStr is the input of a filter that does not turn other types into text.
func needStr(p *builtin.Params, input value.Value) string {
	text, ok := input.(value.Str)
	if !ok {
		p.Fail(fmt.Errorf("needs a string, not '%s'", input.Type()))
	}
	return string(text)
}

// strMethod makes a filter that calls a method on its input as text.
func strMethod(name string) expr.Filter {
	return func(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
		return builtin.CallMethod(asStr(input), name, args)
	}
}

func toString(input value.Value) (value.Value, error) {
	if is[expr.Markup](input) {
		return input, nil
	}
	return asStr(input), nil
}

func center(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "width")
	centered, err := builtin.CallMethod(asStr(input), "center", value.Positional(p.Value(0, value.Int(80))))
	p.Fail(err)
	return p.Return(centered)
}

func format(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	if args.Keywords.Len() == 0 {
		return builtin.Binary(builtin.Mod, asStr(input), value.NewTuple(args.Positional...))
	}
	if len(args.Positional) > 0 {
		return nil, errors.New("takes either positional arguments or keywords, not both")
	}
	return builtin.Binary(builtin.Mod, asStr(input), args.Keywords)
}

func replace(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 2, "old", "new", "count")
	old, replacement, count := p.Value(0, nil), p.Value(1, nil), p.Int(2, -1)
	if p.Err != nil {
		return nil, p.Err
	}
	escapes := rt.Autoescape() && slices.ContainsFunc([]value.Value{input, old, replacement}, is[expr.Markup])
	if escapes {
		input, old, replacement = expr.Escape(input), expr.Escape(old), expr.Escape(replacement)
	}
	text, err := builtin.Replace(value.TypedText(input), value.TypedText(old), value.TypedText(replacement), count)
	return markupIf(escapes, text), err
}

// title differs from str.title in where a word starts: not after an apostrophe or a digit.
func title(input value.Value) (value.Value, error) {
	parts := func(char rune) bool { return builtin.IsSpace(char) || strings.ContainsRune("-({[<", char) }
	var out strings.Builder
	for run := range builtin.Runs(value.TypedText(input), parts) {
		_, size := utf8.DecodeRuneInString(run)
		out.WriteString(builtin.Upper(run[:size]) + builtin.Lower(run[size:]))
	}
	return value.Str(out.String()), nil
}

func isWordChar(char rune) bool { return char == '_' || builtin.IsAlphanumeric(char) }

func wordCount(input value.Value) (value.Value, error) {
	var words value.Int
	for range strings.FieldsFuncSeq(value.TypedText(input), func(char rune) bool { return !isWordChar(char) }) {
		words++
	}
	return words, nil
}

func indent(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "width", "first", "blank")
	margin, given := p.Value(0, nil).(value.Str)
	if !given {
		spaces, err := builtin.Repeat(" ", p.Int(0, 4))
		p.Fail(err)
		margin = value.Str(spaces)
	}
	lines, err := builtin.SplitLines(needStr(&p, input)+"\n", false)
	p.Fail(err)
	p.Fail(builtin.CheckText(len(margin), len(lines)))
	if p.Err != nil {
		return nil, p.Err
	}
	for i, line := range lines {
		if i == 0 && p.Bool(1, false) || i > 0 && (line != "" || p.Bool(2, false)) {
			lines[i] = string(margin) + line
		}
	}
	return builtin.TextResult(builtin.Join(lines, "\n"))
}

func truncate(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "length", "killwords", "end", "leeway")
	limit, end, leeway := p.Int(0, 255), p.Str(2, "..."), p.Int(3, 5)
	room := limit - utf8.RuneCountInString(end)
	if room < 0 || leeway < 0 {
		p.Fail(errors.New("the length must leave room for the end, and the leeway cannot be negative"))
	}
	size, err := builtin.Len(input)
	p.Fail(err)
	if size <= limit+leeway || p.Err != nil {
		return p.Return(input)
	}
	kept := builtin.Prefix(needStr(&p, input), room)
	if space := strings.LastIndexByte(kept, ' '); space >= 0 && !p.Bool(1, false) {
		kept = kept[:space]
	}
	return p.Return(value.Str(kept + end))
}
