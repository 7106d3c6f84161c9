package heat

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pattern"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// The types of parameters.
const (
	typeString  = "string"
	typeNumber  = "number"
	typeBoolean = "boolean"
	typeList    = "comma_delimited_list"
	typeJSON    = "json"
)

// parameter is a declaration.
type parameter struct {
	name, kind  string
	pos         diag.Pos
	fallback    value.Entry
	hidden      bool
	constraints []constraint
}

type constraint struct {
	pos  diag.Pos
	rule string
	// description is the author's own.
	description string
	holds       func(value.Value) bool
}

func (r reporter) declare(entry value.Entry) *parameter {
	fields := r.fields(entry, "type label description default hidden constraints immutable tags schema")
	p := &parameter{name: value.Text(entry.Key), kind: value.Text(fields.Field("type")), pos: entry.Pos, fallback: field(fields, "default")}
	p.hidden = value.Truth(fields.Field("hidden")) || p.kind == typeString && secret.IsSecretKey(p.name)
	if p.hidden {
		r.hiddenLines[p.pos], r.hiddenLines[p.fallback.Pos] = true, true
	}
	if !slices.Contains([]string{typeString, typeNumber, typeBoolean, typeList, typeJSON}, p.kind) {
		r.reportf(invalidTemplate, field(fields, "type").Pos.Or(p.pos), "the parameter %s needs a type: string, number, boolean, json or comma_delimited_list", p.name)
		p.kind = ""
		return p
	}
	listed := field(fields, "constraints")
	list, isList := listed.Value.(*value.List)
	if !isList && !value.IsNone(listed.Value) {
		r.reportf(invalidTemplate, listed.Pos, "constraints must be a list")
	}
	for i := 0; isList && i < list.Len(); i++ {
		rules := r.fields(value.Entry{Key: value.Str("a constraint"), Value: list.Items[i], Pos: list.Pos(i)},
			"description length range modulo allowed_values allowed_pattern custom_constraint")
		for _, rule := range rules.Entries() {
			if holds := r.constraintTest(p, rule); holds != nil {
				text := value.Text(rule.Key) + " " + brief(rule.Value)
				p.constraints = append(p.constraints, constraint{rule.Pos, text, strings.TrimSpace(value.Text(rules.Field("description"))), holds})
			}
		}
	}
	if !value.IsNone(p.fallback.Value) {
		r.accept(p, p.fallback, convert, p.hidden)
	}
	return p
}

// constraintTest returns nil for a rule that only the cloud can check, or that is faulty.
func (r reporter) constraintTest(p *parameter, rule value.Entry) func(value.Value) bool {
	switch name := value.Text(rule.Key); {
	case name == "description" || name == "custom_constraint":
	case name == "range" && p.kind == typeNumber:
		low, high := r.numberPair(rule, "min", "max")
		return func(v value.Value) bool { n, _ := value.AsFloat(v); return low <= n && n <= high }
	case name == "modulo" && p.kind == typeNumber:
		step, offset := r.numberPair(rule, "step", "offset")
		return func(v value.Value) bool { n, _ := value.AsFloat(v); return math.Mod(n-offset, step) == 0 }
	case name == "length" && p.kind != typeNumber && p.kind != typeBoolean:
		low, high := r.numberPair(rule, "min", "max")
		return func(v value.Value) bool { return low <= length(v) && length(v) <= high }
	case name == "allowed_values" && p.kind != typeJSON:
		if allowed, ok := rule.Value.(*value.List); ok {
			return allowedValues(p.kind, allowed.Items)
		}
		r.reportf(invalidTemplate, rule.Pos, "allowed_values must be a list")
	case name == "allowed_pattern" && p.kind == typeString:
		return r.allowedPattern(rule)
	default:
		r.reportf(invalidTemplate, rule.Pos, "a parameter of type %s takes no constraint %s", p.kind, name)
	}
	return nil
}

func (r reporter) numberPair(rule value.Entry, first, second string) (float64, float64) {
	fields, pair := r.fields(rule, first+" "+second), [2]float64{math.Inf(-1), math.Inf(1)}
	for i, name := range []string{first, second} {
		if given := fields.Field(name); !value.IsNone(given) {
			if number, err := convert(typeNumber, given); err != nil {
				r.reportf(invalidTemplate, rule.Pos, "%s must be a number", name)
			} else {
				pair[i], _ = value.AsFloat(number)
			}
		}
	}
	return pair[0], pair[1]
}

func length(v value.Value) float64 {
	if sized, ok := v.(value.Sized); ok {
		return float64(sized.Len())
	}
	return float64(utf8.RuneCountInString(value.Text(v)))
}

func allowedValues(kind string, listed []value.Value) func(value.Value) bool {
	allowed := value.NewSet()
	for _, item := range listed {
		if typed, err := convert(kind, item); err == nil && kind != typeList {
			item = typed
		}
		if value.Hashable(item) {
			allowed.Add(item)
		}
	}
	return func(v value.Value) bool {
		if list, ok := v.(*value.List); ok {
			return !slices.ContainsFunc(list.Items, func(item value.Value) bool { return !allowed.Has(item) })
		}
		return allowed.Has(v)
	}
}

func (r reporter) allowedPattern(rule value.Entry) func(value.Value) bool {
	re, err := pattern.Compile(value.Text(rule.Value), 0)
	if err != nil {
		r.reportf(invalidTemplate, rule.Pos, "allowed_pattern: %w", err)
		return nil
	}
	return func(v value.Value) bool {
		if r.exhausted {
			return true
		}
		match, err := re.Match(value.Text(v))
		if err != nil {
			r.exceed(rule.Pos, "allowed_pattern: %w", err)
		}
		// Heat takes the first match and asks that it be the whole, which is stricter than fullmatch.
		return match != nil && match.Text() == value.Text(v)
	}
}

// accept gives a value the parameter's type, and checks it.
func (r reporter) accept(p *parameter, given value.Entry, convert func(string, value.Value) (value.Value, error), hidden bool) value.Value {
	actual := given.Value
	if masked, ok := actual.(*opaque); ok && masked.hidden != nil {
		actual, hidden = masked.hidden, true
	}
	pos := given.Pos.Or(p.pos)
	shown := func() string { return brief(given.Value) }
	hidden = hidden && !r.ShowSecrets
	if hidden {
		addSecret(r.secrets, given.Value)
		r.hiddenLines[pos], shown = true, func() string { return secret.Mask }
	}
	typed, err := convert(p.kind, actual)
	if errors.Is(err, errManyItems{}) {
		r.exceed(pos, "%s: %w", p.name, err)
	}
	if err != nil {
		r.reportf(wrongType, pos, "%s %w, but is %s", p.name, err, shown())
		return failed()
	}
	if !isText(typed) && !r.charge(pos, typed) {
		return failed()
	}
	for _, c := range p.constraints {
		if checked := reveal(typed); r.search(pos, checked, 8) && !holdsOpaque(checked) && !c.holds(checked) {
			r.report(unmetConstraint, diag.Errorf(pos, "%s is %s, which does not meet %s", p.name, shown(), c.rule).Note(c.description).Note("the constraint is at "+c.pos.String()))
		}
	}
	if hidden {
		if _, wasParsed := typed.(value.Sized); wasParsed && !isOpaque(given.Value) {
			addSecret(r.secrets, typed)
		}
		return hide(typed)
	}
	return typed
}

// convert types a value from an environment, or a default.
func convert(kind string, v value.Value) (value.Value, error) {
	if isOpaque(v) {
		return v, nil
	}
	text, isString := v.(value.Str)
	switch kind {
	case typeString:
		return madeOf(value.Text(plain(v)), v), nil
	case typeNumber:
		return toNumber(v)
	case typeBoolean:
		switch strings.ToLower(strings.TrimSpace(value.Text(v))) {
		case "1", "t", "true", "on", "y", "yes":
			return value.Bool(true), nil
		case "0", "f", "false", "off", "n", "no":
			return value.Bool(false), nil
		}
		return nil, errors.New("must be true or false")
	case typeList:
		return toList(v)
	case typeJSON:
		if isString && text != "" {
			parsed, err := pyjson.Load(&diag.Source{Text: string(text)})
			if err != nil {
				return nil, errors.New("must be JSON")
			}
			v = parsed
		}
		return asJSON(v), nil
	}
	return v, nil
}

func toNumber(v value.Value) (value.Value, error) {
	if _, ok := value.AsFloat(v); ok {
		return v, nil
	}
	text := strings.TrimSpace(value.Text(v))
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value.Int(whole), nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return value.Float(number), nil
	}
	return nil, errors.New("must be a number")
}

func toList(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case value.Str:
		if v == "" {
			return value.NewList(), nil
		}
		return split(string(v), ",")
	case *value.List:
		texts := value.NewList()
		for _, item := range v.Items {
			if !isText(item) {
				item = madeOf(value.Text(plain(item)), item)
			}
			texts.Append(item)
		}
		return texts, nil
	}
	return nil, errors.New("must be a list, or a text with commas")
}

// asJSON gives v the keys that it has after a trip through JSON, and drops the places within a JSON text.
func asJSON(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		dict := value.NewDict()
		for _, entry := range v.Entries() {
			if !isText(entry.Key) {
				key, _ := pyjson.Append(nil, entry.Key, pyjson.Options{})
				entry.Key = value.Str(key)
			}
			dict.Set(entry.Key, asJSON(entry.Value))
		}
		return dict
	case *value.List:
		list := value.NewList()
		for _, item := range v.Items {
			list.Append(asJSON(item))
		}
		return list
	}
	return v
}

// convertProperty types a value from a call site, where Heat is stricter, and null is the type's empty value.
func convertProperty(kind string, v value.Value) (value.Value, error) {
	if value.IsNone(v) {
		v = map[string]value.Value{typeNumber: value.Int(0), typeBoolean: value.Bool(false), typeJSON: value.NewDict()}[kind]
		if v == nil {
			v = value.Str("")
		}
	}
	_, isWhole := value.AsInt(v)
	_, isSized := v.(value.Sized)
	list, isList := v.(*value.List)
	switch {
	case isOpaque(v):
	case kind == typeString && !isText(v) && !isWhole:
		return nil, errors.New("must be a text")
	case kind == typeBoolean && !strings.EqualFold(value.Text(v), "true") && !strings.EqualFold(value.Text(v), "false"):
		return nil, errors.New("must be true or false")
	case kind == typeJSON && !isText(v) && !isSized:
		return nil, errors.New("must be a mapping, a list or JSON")
	case kind == typeList && isList:
		return throughCommas(list)
	}
	return convert(kind, v)
}

// throughCommas is a list after Heat has joined it for a nested stack, and that has split it again.
func throughCommas(list *value.List) (value.Value, error) {
	result := value.NewList()
	for i, item := range list.Items {
		switch item := item.(type) {
		case *opaque:
			result.Append(item)
		case value.NoneType:
			result.Append(value.Str(""))
		case value.Str:
			parts, err := split(string(item), ",")
			if err != nil {
				return nil, err
			}
			result.Append(parts.Items...)
		case *value.Dict:
			for key, member := range item.All() {
				result.Append(madeOf(fmt.Sprintf(".member.%d.%s=%s", i, value.Text(key), value.Text(plain(member))), member))
			}
		default:
			return nil, errors.New("must be a list of texts")
		}
	}
	if result.Len() == 1 && result.Items[0] == value.Str("") {
		return value.NewList(), nil
	}
	return result, nil
}
