package expr

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// maxDigits is Python's own limit on the length of a number, whose parsing takes quadratic time.
const maxDigits = 4300

func (p *Parser) primary() Expr {
	switch p.peek().kind {
	case nameToken:
		return p.variable()
	case stringToken:
		return constant(p.adjacentStrings())
	case intToken, floatToken:
		return constant(p.number())
	}
	switch {
	case p.Accept("(", ")"):
		return tupleOf(nil)
	case p.Accept("("):
		inner := p.Tuple(p.Expression)
		p.Expect(")")
		return inner
	case p.Accept("["):
		return p.list()
	case p.Accept("{"):
		return p.dict()
	}
	p.failExpected("a value")
	return nil
}

// keyword returns the constant that a name stands for, or nil.
func keyword(name string) value.Value {
	switch name {
	case "true", "True":
		return value.Bool(true)
	case "false", "False":
		return value.Bool(false)
	case "none", "None":
		return value.None
	}
	return nil
}

func (p *Parser) variable() Expr {
	name := p.take().text
	if fixed := keyword(name); fixed != nil {
		return constant(fixed)
	}
	p.OnRead(name)
	switch name {
	case "loop":
		p.Mentions.Loop++
	case "caller":
		p.Mentions.Caller++
	case "varargs":
		p.Mentions.Varargs++
	case "kwargs":
		p.Mentions.Kwargs++
	}
	return func(s *Scope) (value.Value, error) {
		if found := s.Lookup(name); found != nil {
			return found, nil
		}
		return s.Missing(func() error {
			return diag.Errorf(diag.Pos{}, "Jinja variable '%s' %w", name, ErrNoVariable).Suggest(name, s.Names())
		}), nil
	}
}

// ErrNoVariable is the fault of a name that nothing defines.
var ErrNoVariable = errors.New("is undefined")

// number reads 0600 as 600, as Jinja 2 did. Jinja 3 refuses it.
func (p *Parser) number() value.Value {
	if len(p.peek().text) > maxDigits {
		p.Failf("the number is longer than the limit of %d digits", maxDigits)
		return nil
	}
	written := p.take()
	digits := strings.ReplaceAll(written.text, "_", "")
	if written.kind == floatToken {
		number, _ := strconv.ParseFloat(digits, 64) // Out of range gives an infinity, as in Python.
		return value.Float(number)
	}
	if small, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return value.Int(small)
	}
	base := 10
	if prefixedDigits(digits) != "" {
		base = 0
	}
	number, _ := new(big.Int).SetString(digits, base)
	return value.NewBigInt(number)
}

func (p *Parser) adjacentStrings() value.Str {
	parts := make([]string, 0, 1)
	for p.peek().kind == stringToken {
		written := p.take()
		text, err := unescape(strings.ReplaceAll(written.text[1:len(written.text)-1], "\n", p.Newline))
		if err != nil {
			p.FailAt(written.line, "%w", err)
		}
		parts = append(parts, text)
	}
	return value.Str(strings.Join(parts, ""))
}

// unescape applies Python's backslash escapes. One that Python does not know stays as it is.
func unescape(written string) (string, error) {
	if !strings.Contains(written, `\`) {
		return written, nil
	}
	var text strings.Builder
	for {
		before, after, found := strings.Cut(written, `\`)
		text.WriteString(before)
		if !found {
			return text.String(), nil
		}
		meaning, size, err := escaped(after)
		if err != nil {
			return "", err
		}
		text.WriteString(meaning)
		written = after[size:]
	}
}

// escaped returns the meaning and the length of the escape that follows a backslash.
func escaped(text string) (string, int, error) {
	if i := strings.IndexByte(`\'"abfnrtv`, text[0]); i >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[i : i+1], 1, nil
	}
	switch text[0] {
	case '\n':
		return "", 1, nil
	case 'N':
		return "", 0, errors.New(`the escape \N{name} is not supported; write the character itself, or \u and its number`)
	case 'x', 'u', 'U':
		count := 2 << strings.IndexByte("xuU", text[0])
		code, err := strconv.ParseUint(text[1:min(1+count, len(text))], 16, 32)
		if err != nil || len(text) <= count || code > utf8.MaxRune {
			return "", 0, fmt.Errorf(`the escape \%c needs %d hexadecimal digits; for a backslash, write \\`, text[0], count)
		}
		return string(rune(code)), 1 + count, nil
	}
	start := text[:min(3, len(text))]
	count := len(start) - len(strings.TrimLeft(start, "01234567"))
	if code, err := strconv.ParseUint(text[:count], 8, 16); err == nil {
		return string(rune(code)), count, nil
	}
	return `\`, 0, nil
}

func evaluate(s *Scope, members []Expr) ([]value.Value, error) {
	results := make([]value.Value, len(members))
	for i, member := range members {
		var err error
		if results[i], err = member(s); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// storable keeps Markup out of data, which serialisers and states read, unless escaping is on.
func (s *Scope) storable(items []value.Value) []value.Value {
	if !s.Escaping {
		for i, item := range items {
			items[i] = Plain(item)
		}
	}
	return items
}

// literal counts the memory of a new container. The next step of work checks the sum.
func (s *Scope) literal(made value.Value) value.Value {
	s.memory.add(roughSize(made))
	return made
}

func tupleOf(members []Expr) Expr {
	return func(s *Scope) (value.Value, error) {
		items, err := evaluate(s, members)
		return s.literal(value.NewTuple(s.storable(items)...)), err
	}
}

func (p *Parser) list() Expr {
	var members []Expr
	p.Each("]", func() { members = append(members, p.Expression()) })
	return func(s *Scope) (value.Value, error) {
		items, err := evaluate(s, members)
		return s.literal(value.NewList(s.storable(items)...)), err
	}
}

func (p *Parser) dict() Expr {
	var members []Expr
	var places []diag.Pos
	p.Each("}", func() {
		places = append(places, p.Pos())
		key := p.Expression()
		p.Expect(":")
		members = append(members, key, p.Expression())
	})
	return func(s *Scope) (value.Value, error) {
		pairs, err := evaluate(s, members)
		if err != nil {
			return nil, err
		}
		dict := value.DictOf(make([]value.Entry, 0, len(places)))
		pairs = s.storable(pairs)
		for i, pos := range places {
			key := Plain(pairs[2*i])
			if err := checkKey(key); err != nil {
				return nil, diag.At(pos, err)
			}
			dict.Put(value.Entry{Key: key, Value: pairs[2*i+1], Pos: pos})
		}
		return s.literal(dict), nil
	}
}

func checkKey(key value.Value) error {
	if !value.Hashable(key) {
		return fmt.Errorf("a %s cannot be the key of a dict", key.Type())
	}
	return firstUndefined(true, key)
}
