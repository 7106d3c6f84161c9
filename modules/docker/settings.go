package docker

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Settings maps Salt's names of options to their values, spelt as docker's flags take them. Both what a state
// asks for and what docker inspect tells are brought into this form.
type Settings map[string][]string

// DecodeArg serves the setting simulate:resources.
func (s *Settings) DecodeArg(given value.Value) error {
	var mapping *value.Dict
	if err := args.Decode(&mapping, given); err != nil {
		return err
	}
	*s = Settings{}
	for key, item := range mapping.All() {
		(*s)[value.Text(key)] = plain(item)
	}
	return nil
}

// option is a field with a tag such as docker:"cap-add HostConfig.CapAdd loose": the flag, where docker inspect
// has it, and perhaps one of the traits below. The field's type is a list of words.
type option struct {
	name, flag, path, trait string
	field                   reflect.Value
}

const (
	// loose marks an option that the daemon fills in, rewrites or discards. It is compared only if a state gives it.
	loose = "loose"
	// inherited marks one for which the image has a value. It is merged with that if it takes several.
	inherited = "inherited"
	merged    = "merged"
	// ordered marks a list whose order matters.
	ordered = "ordered"
)

// optionsOf takes a pointer to a struct.
func optionsOf(arguments any) iter.Seq[option] {
	fields := reflect.ValueOf(arguments).Elem()
	return func(yield func(option) bool) {
		for _, field := range reflect.VisibleFields(fields.Type()) {
			tag := append(strings.Fields(field.Tag.Get("docker")), "")
			name, _, _ := strings.Cut(field.Tag.Get("salt"), "|")
			if len(tag) > 2 && !yield(option{name, tag[0], tag[1], tag[2], fields.FieldByIndex(field.Index)}) {
				return
			}
		}
	}
}

func (o option) given() []string {
	return o.field.Convert(reflect.TypeFor[[]string]()).Interface().([]string)
}

// reader is a type of option that docker inspect does not show as its flag takes it.
type reader interface {
	read(inspected value.Value) []string
}

func (o option) read(object value.Value) []string {
	if special, ok := o.field.Interface().(reader); ok {
		return special.read(at(object, o.path))
	}
	return plain(at(object, o.path))
}

// plain gives a scalar as one word, and a mapping as KEY=value. What is off or empty has no words.
func plain(data value.Value) []string {
	var words []string
	switch data := data.(type) {
	case *value.List:
		for _, item := range data.Items {
			words = append(words, plain(item)...)
		}
	case *value.Dict:
		for key, item := range data.All() {
			words = append(words, value.Text(key)+"="+value.Text(item))
		}
	case value.Bool:
		if data {
			words = []string{"true"}
		}
	default:
		if value.Truth(data) {
			words = []string{value.Text(data)}
		}
	}
	return words
}

// collect leaves out the options without words.
func collect(arguments any, words func(option) []string) Settings {
	settings := Settings{}
	for option := range optionsOf(arguments) {
		if found := words(option); len(found) > 0 {
			settings[option.name] = found
		}
	}
	return settings
}

func inspected(arguments any, object value.Value) Settings {
	return collect(arguments, func(o option) []string { return o.read(object) })
}

// flags joins each value to its flag, so that none can pass for another. The flag - is for the caller to pass.
func (s Settings) flags(arguments any) []string {
	var flags []string
	for option := range optionsOf(arguments) {
		for _, word := range s[option.name] {
			if option.flag != "-" {
				flags = append(flags, "--"+option.flag+"="+word)
			}
		}
	}
	return flags
}

// agrees reports whether an option's actual words are as wanted.
func (o option) agrees(actual, wanted []string) bool {
	switch o.trait {
	case loose:
		return len(without(wanted, actual)) == 0
	case ordered:
		return slices.Equal(actual, wanted)
	}
	return sameSet(actual, wanted)
}

func sameSet(a, b []string) bool { return slices.Equal(sorted(a), sorted(b)) }

func sorted(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

func keyOf(pair string) string {
	key, _, _ := strings.Cut(pair, "=")
	return key
}

// overlaid keeps the last of the pairs for each key.
func overlaid(pairs ...[]string) []string {
	byKey := map[string]string{}
	for _, pair := range slices.Concat(pairs...) {
		byKey[keyOf(pair)] = pair
	}
	return slices.Sorted(maps.Values(byKey))
}
