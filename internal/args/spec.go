// Package args turns one tagged struct into the binding, checks and documentation of a function's
// arguments.
//
//	Name  host.Path `salt:"name,required" doc:"Where the link lives."`
//	User  string    `salt:"user|owner" doc:"The owner."`           // owner is an alias
//	Force bool      `salt:"force" default:"true" doc:"..."`        // when left out
//	Rest  []value.Value `salt:"args,rest"`                         // Python's *args
//	Extra *value.Dict   `salt:"kwargs,extra"`                      // Python's **kwargs
//	_     args.Unsupported `salt:"selinux|attrs"`                  // Salt acts on these; gosalt cannot
//	_     args.Inert       `salt:"win_owner|win_perms"`            // no effect on Linux
//
// Positional arguments fill the fields in order, and embedded structs count as their fields.
// A field is a string, bool, int, float64, time.Duration (seconds), value.Value, *value.Dict,
// a Decoder, a pointer to one of these (nil when left out), or a slice (one item or a list).
// None means "left out", except for a value.Value.
package args

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/value"
)

// Decoder is an argument type that reads itself. It never receives None.
type Decoder interface {
	DecodeArg(value.Value) error
}

// Validator is a struct that checks its arguments together, once they are bound.
type Validator interface {
	Validate() error
}

// Unsupported marks arguments that Salt acts on and gosalt lacks. Turning one on is an error.
type Unsupported struct{}

// Inert marks arguments that are accepted and that change no result.
type Inert struct{}

// Kind says how a parameter takes its value.
type Kind int

// The kinds of parameter.
const (
	Ordinary Kind = iota
	Rest
	Extra
	Lacking
	Ignored
)

// Parameter describes one argument.
type Parameter struct {
	// Names holds the name, then its aliases.
	Names        []string
	Kind         Kind
	Required     bool
	Default, Doc string
	Type         reflect.Type

	index        []int
	defaultValue value.Value
}

type spec struct {
	parameters  []*Parameter
	byName      map[string]*Parameter
	positional  []*Parameter
	rest, extra *Parameter
}

// specs caches one *spec for each struct type.
var specs sync.Map

// Parameters describes the arguments of target, a pointer to a tagged struct.
func Parameters(target any) []*Parameter { return specOf(reflect.TypeOf(target).Elem()).parameters }

func specOf(structType reflect.Type) *spec {
	cached, ok := specs.Load(structType)
	if !ok {
		built := &spec{byName: map[string]*Parameter{}}
		built.addFields(structType, nil)
		cached, _ = specs.LoadOrStore(structType, built)
	}
	return cached.(*spec)
}

func (s *spec) addFields(structType reflect.Type, prefix []int) {
	for i := range structType.NumField() {
		field := structType.Field(i)
		index := append(slices.Clip(prefix), i)
		if tag, ok := field.Tag.Lookup("salt"); ok {
			s.add(newParameter(field, tag, index))
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			s.addFields(field.Type, index)
		}
	}
}

func (s *spec) add(parameter *Parameter) {
	s.parameters = append(s.parameters, parameter)
	switch parameter.Kind {
	case Rest:
		s.rest = parameter
		return
	case Extra:
		s.extra = parameter
		return
	case Ordinary:
		if s.rest == nil {
			s.positional = append(s.positional, parameter)
		}
	}
	for _, name := range parameter.Names {
		s.byName[name] = parameter
	}
}

func newParameter(field reflect.StructField, tag string, index []int) *Parameter {
	names, option, _ := strings.Cut(tag, ",")
	parameter := &Parameter{
		Names:    strings.Split(names, "|"),
		Required: option == "required",
		Default:  field.Tag.Get("default"),
		Doc:      field.Tag.Get("doc"),
		Type:     field.Type,
		index:    index,
	}
	if parameter.Default != "" {
		parameter.defaultValue = parseDefault(parameter.Default, field.Type)
	}
	switch {
	case option == "rest":
		parameter.Kind = Rest
	case option == "extra":
		parameter.Kind = Extra
	case field.Type == reflect.TypeFor[Unsupported]():
		parameter.Kind = Lacking
	case field.Type == reflect.TypeFor[Inert]():
		parameter.Kind = Ignored
	}
	return parameter
}

// Declares reports whether target, a pointer to a tagged struct, has a field for an argument.
func Declares(target any, name string) bool {
	parameter := specOf(reflect.TypeOf(target).Elem()).byName[name]
	return parameter != nil && parameter.Kind == Ordinary
}

// TakesAny reports whether target, a pointer to a tagged struct, takes every keyword.
func TakesAny(target any) bool { return specOf(reflect.TypeOf(target).Elem()).extra != nil }
