package args

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// ErrUnsupported marks what Salt has and gosalt does not, as opposed to a mistake.
var ErrUnsupported = errors.New("not supported by gosalt")

// Bind fills target, a pointer to a tagged struct. An unknown keyword is an error.
func Bind(target any, given value.Args) error {
	unknown, err := BindKnown(target, given)
	var faults diag.List
	for _, fault := range unknown {
		faults.Add(fault)
	}
	faults.Add(err)
	return faults.Err()
}

// BindKnown is Bind, but returns the unknown keywords apart, since Salt's states ignore most of them.
// Their suggestions also draw on others, the keywords that the caller has taken out.
func BindKnown(target any, given value.Args, others ...string) (unknown []*diag.Error, err error) {
	err = bind(target, given, func(name string, at diag.Pos, declared iter.Seq[string]) {
		candidates := slices.Values(slices.AppendSeq(slices.Clip(others), declared))
		unknown = append(unknown, diag.Errorf(at, "unknown argument %s", name).Suggest(name, candidates))
	})
	return unknown, err
}

// Pick is Bind for the keywords that target declares. The others are someone else's.
func Pick(target any, keywords *value.Dict) error {
	return bind(target, value.Args{Keywords: keywords}, func(string, diag.Pos, iter.Seq[string]) {})
}

func bind(target any, given value.Args, onUnknown func(name string, at diag.Pos, declared iter.Seq[string])) error {
	fields := reflect.ValueOf(target).Elem()
	binding := binding{spec: specOf(fields.Type()), fields: fields}
	binding.bindPositional(given.Positional)
	for _, entry := range given.Keywords.Entries() {
		name := value.Text(entry.Key)
		known := binding.bindKeyword(name, entry)
		if !known {
			onUnknown(name, entry.Pos, maps.Keys(binding.byName))
		}
	}
	binding.fillDefaults()
	if validator, ok := target.(Validator); ok && binding.faults.Err() == nil {
		binding.faults.Add(validator.Validate())
	}
	return binding.faults.Err()
}

// Accepts reports whether target, a pointer to a tagged struct, has an argument of that name which could take given.
func Accepts(target any, name string, given value.Value) bool {
	parameter := specOf(reflect.TypeOf(target).Elem()).byName[name]
	if parameter == nil || parameter.Kind == Ignored || value.IsNone(given) {
		return false
	}
	return parameter.Kind == Lacking || decode(reflect.New(parameter.Type).Elem(), given) == nil
}

// DefaultOf returns what an argument of target, a pointer to a tagged struct, is when left out. It may be nil.
func DefaultOf(target any, name string) value.Value {
	if parameter := specOf(reflect.TypeOf(target).Elem()).byName[name]; parameter != nil {
		return parameter.defaultValue
	}
	return nil
}

// Fill gives the fields of target that are still zero what lookUp has under their names, or else their defaults.
func Fill(target any, lookUp func(name string) value.Value) error {
	fields := reflect.ValueOf(target).Elem()
	binding := binding{spec: specOf(fields.Type()), fields: fields}
	for _, parameter := range binding.parameters {
		if !fields.FieldByIndex(parameter.index).IsZero() {
			binding.bound = append(binding.bound, parameter)
		} else if found := lookUp(parameter.Names[0]); found != nil {
			binding.bindKeyword(parameter.Names[0], value.Entry{Value: found})
		}
	}
	binding.fillDefaults()
	return binding.faults.Err()
}

type binding struct {
	*spec
	fields reflect.Value
	bound  []*Parameter
	faults diag.List
}

func (b *binding) bindPositional(values []value.Value) {
	named := min(len(values), len(b.positional))
	for i, given := range values[:named] {
		b.set(b.positional[i], value.Entry{Value: given})
	}
	switch {
	case len(values) == named:
	case b.rest != nil:
		b.set(b.rest, value.Entry{Value: value.NewList(values[named:]...)})
	default:
		b.faults.Add(fmt.Errorf("takes at most %d arguments, but got %d", named, len(values)))
	}
}

func (b *binding) bindKeyword(name string, entry value.Entry) (known bool) {
	parameter := b.byName[name]
	switch {
	case parameter == nil && b.extra == nil:
		return false
	case parameter == nil:
		b.extras().Put(entry)
	case parameter.Kind == Lacking && value.Truth(entry.Value):
		b.faults.Addf(entry.Pos, "the argument %s is %w", name, ErrUnsupported)
	case parameter.Kind != Ordinary:
	case name == parameter.Names[0] || !slices.Contains(b.bound, parameter): // a name beats its alias
		b.set(parameter, entry)
	}
	return true
}

func (b *binding) extras() *value.Dict {
	field := b.fields.FieldByIndex(b.extra.index).Addr().Interface().(**value.Dict)
	if *field == nil {
		*field = value.NewDict()
	}
	return *field
}

func (b *binding) set(parameter *Parameter, entry value.Entry) {
	if value.IsNone(entry.Value) && parameter.Type != reflect.TypeFor[value.Value]() {
		return
	}
	b.bound = append(b.bound, parameter)
	if err := decode(b.fields.FieldByIndex(parameter.index), entry.Value); err != nil {
		b.faults.Add(diag.Each(err, func(fault *diag.Error) {
			fault.Pos, fault.Cause = fault.Pos.Or(entry.Pos), fmt.Errorf("%s: %w", parameter.Names[0], fault.Cause)
		}))
	}
}

func (b *binding) fillDefaults() {
	if b.extra != nil {
		b.extras()
	}
	for _, parameter := range b.parameters {
		switch {
		case !parameter.Required && parameter.defaultValue == nil, slices.Contains(b.bound, parameter):
		case parameter.Required:
			b.faults.Add(fmt.Errorf("the argument %s is required", parameter.Names[0]))
		default:
			b.set(parameter, value.Entry{Value: parameter.defaultValue})
		}
	}
}
