package builtin

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"gosalt/internal/value"
)

// side is an end of a string, or both.
type side byte

const (
	left side = 1 << iota
	right
	both = left | right
)

// sided joins the methods that come as a pair or trio, such as lstrip, rstrip and strip.
func sided(run func(string, value.Args, side) (value.Value, error), at side) method[string] {
	return func(text string, args value.Args) (value.Value, error) { return run(text, args, at) }
}

func strMethod(name string) method[string] {
	if run, at := sidedMethod(name); run != nil {
		return sided(run, at)
	}
	if convert := caseConversion(name); convert != nil {
		return func(text string, args value.Args) (value.Value, error) {
			return constant(args, value.Str(convert(text)))
		}
	}
	if holds := predicate(name); holds != nil {
		return func(text string, args value.Args) (value.Value, error) {
			return constant(args, value.Bool(holds(text)))
		}
	}
	switch name {
	case "format":
		return func(text string, args value.Args) (value.Value, error) { return TextResult(format(text, args)) }
	case "format_map":
		return strFormatMap
	case "replace":
		return strReplace
	case "join":
		return strJoin
	case "count":
		return strCount
	case "splitlines":
		return strSplitLines
	case "zfill":
		return strZeroFill
	case "expandtabs":
		return strExpandTabs
	case "maketrans":
		return strMakeTrans
	case "translate":
		return strTranslate
	case "encode":
		return strEncode
	case "decode", "hex": // encode('utf-8') gives a string, which must answer as bytes would
		return func(text string, args value.Args) (value.Value, error) {
			return bytesMethod(name)(value.Bytes(text), args)
		}
	}
	return nil
}

func sidedMethod(name string) (func(string, value.Args, side) (value.Value, error), side) {
	switch name {
	case "split":
		return strSplit, left
	case "rsplit":
		return strSplit, right
	case "strip":
		return strStrip, both
	case "lstrip":
		return strStrip, left
	case "rstrip":
		return strStrip, right
	case "startswith":
		return strHasAffix, left
	case "endswith":
		return strHasAffix, right
	case "removeprefix":
		return strRemoveAffix, left
	case "removesuffix":
		return strRemoveAffix, right
	case "find":
		return strFind, left
	case "rfind":
		return strFind, right
	case "index":
		return strIndex, left
	case "rindex":
		return strIndex, right
	case "partition":
		return strPartition, left
	case "rpartition":
		return strPartition, right
	case "ljust":
		return strJustify, left
	case "rjust":
		return strJustify, right
	case "center":
		return strJustify, both
	}
	return nil, 0
}

func strStrip(text string, args value.Args, at side) (value.Value, error) {
	p := Bind(args, 0, "chars")
	unwanted := IsSpace
	if p.Given(0) {
		chars := p.NeedStr(0)
		unwanted = func(char rune) bool { return strings.ContainsRune(chars, char) }
	}
	if at&left != 0 {
		text = strings.TrimLeftFunc(text, unwanted)
	}
	if at&right != 0 {
		text = strings.TrimRightFunc(text, unwanted)
	}
	return p.Return(value.Str(text))
}

// window applies the arguments start and end of a search. Nothing is found, not even "", unless ok.
func window(text string, p *Params) (part string, start int, ok bool) {
	if !p.Given(1) && !p.Given(2) {
		return text, 0, true
	}
	size := utf8.RuneCountInString(text)
	start, end := p.Int(1, 0), clamp(p.Int(2, size), size)
	if start < 0 {
		start = clamp(start, size)
	}
	return substring(text, start, end), start, start <= end
}

func strHasAffix(text string, args value.Args, at side) (value.Value, error) {
	p := Bind(args, 1, "affix", "start", "end")
	text, _, ok := window(text, &p)
	choices := []value.Value{p.Value(0, nil)}
	if tuple, isTuple := choices[0].(*value.Tuple); isTuple {
		choices = tuple.Items
	}
	for _, choice := range choices {
		affix, isText := Plain(choice).(value.Str)
		switch {
		case !isText:
			p.refuse(0, "a string or a tuple of strings")
		case at == left && strings.HasPrefix(text, string(affix)), at == right && strings.HasSuffix(text, string(affix)):
			return p.Return(value.Bool(ok))
		}
	}
	return p.Return(value.Bool(false))
}

func strRemoveAffix(text string, args value.Args, at side) (value.Value, error) {
	p := Bind(args, 1, "affix")
	if at == left {
		return p.Return(value.Str(strings.TrimPrefix(text, p.NeedStr(0))))
	}
	return p.Return(value.Str(strings.TrimSuffix(text, p.NeedStr(0))))
}

func search(text, sub string, from side) int {
	if from == left {
		return strings.Index(text, sub)
	}
	return strings.LastIndex(text, sub)
}

func strFind(text string, args value.Args, from side) (value.Value, error) {
	p := Bind(args, 1, "sub", "start", "end")
	text, start, ok := window(text, &p)
	offset := search(text, p.NeedStr(0), from)
	if offset < 0 || !ok {
		return p.Return(value.Int(-1))
	}
	return p.Return(value.Int(start + utf8.RuneCountInString(text[:offset])))
}

func strIndex(text string, args value.Args, from side) (value.Value, error) {
	found, err := strFind(text, args, from)
	if found == value.Int(-1) {
		return nil, errors.New("substring not found")
	}
	return found, err
}

func strCount(text string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "sub", "start", "end")
	sub := p.NeedStr(0)
	if text, _, ok := window(text, &p); ok {
		return p.Return(value.Int(strings.Count(text, sub)))
	}
	return p.Return(value.Int(0))
}

func strReplace(text string, args value.Args) (value.Value, error) {
	p := Bind(args, 2, "old", "new", "count")
	old, replacement, count := p.NeedStr(0), p.NeedStr(1), p.Int(2, -1)
	if p.Err != nil {
		return nil, p.Err
	}
	return TextResult(Replace(text, old, replacement, count))
}

// Replace is strings.Replace within MaxText.
func Replace(text, old, replacement string, count int) (string, error) {
	if growth := len(replacement) - len(old); growth > 0 {
		if found := strings.Count(text, old); count < 0 || found < count {
			count = found
		}
		if err := CheckText(len(text)+count*growth, 1); err != nil {
			return "", err
		}
	}
	return strings.Replace(text, old, replacement, count), nil
}

func strJoin(separator string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "iterable")
	items := p.Items(0)
	for i, item := range items {
		if _, ok := Plain(item).(value.Str); !ok {
			return nil, fmt.Errorf("item %d must be a string, not '%s'", i, item.Type())
		}
	}
	if p.Err != nil {
		return nil, p.Err
	}
	return TextResult(Join(value.Texts(items), separator))
}

func strJustify(text string, args value.Args, at side) (value.Value, error) {
	p := Bind(args, 1, "width", "fillchar")
	width, fill := p.NeedInt(0), p.Str(1, " ")
	if utf8.RuneCountInString(fill) != 1 {
		p.Fail(errors.New("the fill character must be exactly one character long"))
	}
	p.Fail(CheckText(len(fill), width))
	if p.Err != nil {
		return nil, p.Err
	}
	room := max(width-utf8.RuneCountInString(text), 0)
	before := 0
	switch at {
	case right:
		before = room
	case both:
		before = room/2 + room&width&1 // the odd space goes first only in an odd width
	default:
	}
	return value.Str(strings.Repeat(fill, before) + text + strings.Repeat(fill, room-before)), nil
}

func strZeroFill(text string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "width")
	zeros, err := Repeat("0", p.NeedInt(0)-utf8.RuneCountInString(text))
	p.Fail(err)
	sign, digits := cutSign(text)
	return p.Return(value.Str(sign + zeros + digits))
}

func cutSign(text string) (sign, rest string) {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[:1], text[1:]
	}
	return "", text
}

func strExpandTabs(text string, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "tabsize")
	size := p.Int(0, 8)
	p.Fail(CheckText(size, strings.Count(text, "\t")))
	if p.Err != nil {
		return nil, p.Err
	}
	var out strings.Builder
	column := 0
	for _, char := range text {
		switch {
		case char == '\t' && size > 0:
			out.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		case char == '\n' || char == '\r':
			out.WriteRune(char)
			column = 0
		case char != '\t':
			out.WriteRune(char)
			column++
		}
	}
	return value.Str(out.String()), nil
}

func strMakeTrans(_ string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "x", "y", "z")
	table := value.NewDict()
	if given, ok := p.Value(0, nil).(*value.Dict); ok && !p.Given(1) {
		for key, replacement := range given.All() {
			if char, ok := key.(value.Str); ok && utf8.RuneCountInString(string(char)) == 1 {
				key = value.Int([]rune(char)[0])
			} else if _, ok := key.(value.Int); !ok {
				p.Fail(errors.New("each key must be one character or an integer"))
			}
			table.Set(key, replacement)
		}
		return p.Return(table)
	}
	from, to := []rune(p.NeedStr(0)), []rune(p.NeedStr(1))
	if len(from) != len(to) {
		return nil, errors.New("the first two arguments must have equal length")
	}
	for i, char := range from {
		table.Set(value.Int(char), value.Int(to[i]))
	}
	for _, char := range p.Str(2, "") {
		table.Set(value.Int(char), value.None)
	}
	return p.Return(table)
}

func strTranslate(text string, args value.Args) (value.Value, error) {
	p := Bind(args, 1, "table")
	var out strings.Builder
	for _, char := range text {
		switch replacement := Index(p.Value(0, nil), value.Int(char)).(type) {
		case nil:
			out.WriteRune(char)
		case value.NoneType:
		case value.Str:
			out.WriteString(string(replacement))
		default:
			mapped, err := character(replacement)
			p.Fail(err)
			out.WriteString(mapped)
		}
		p.Fail(CheckText(out.Len(), 1))
		if p.Err != nil {
			break
		}
	}
	return p.Return(value.Str(out.String()))
}

// character is Python's chr().
func character(v value.Value) (string, error) {
	code, ok := value.AsInt(v)
	if !ok || code < 0 || code > utf8.MaxRune {
		return "", fmt.Errorf("%s is not the code of a character", value.Repr(v))
	}
	return string(rune(code)), nil
}
