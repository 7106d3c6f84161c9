package builtin

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"gosalt/internal/value"
)

// method is a method of the type R. Each type finds its own with a switch, which allocates nothing.
type method[R any] func(R, value.Args) (value.Value, error)

// Attr is Python's getattr(): an attribute or a bound method, or nil.
func Attr(v value.Value, name string) value.Value {
	if HasMethod(v, name) {
		return &value.Func{Name: name, Run: func(args value.Args) (value.Value, error) { return CallMethod(v, name, args) }}
	}
	switch v := v.(type) {
	case value.HasAttrs:
		return v.Attr(name)
	case value.Time:
		return timeField(v, name)
	case *value.Tuple:
		if i := slices.Index(v.Fields, name); i >= 0 {
			return v.Items[i]
		}
	}
	return numberField(v, name)
}

// HasMethod reports whether v is of a built-in type that has the method.
func HasMethod(v value.Value, name string) bool {
	found, _, _ := dispatch(v, name, nil)
	return found
}

// CallMethod is v.name(args), without the bound method that Attr would allocate.
func CallMethod(v value.Value, name string, args value.Args) (value.Value, error) {
	found, result, err := dispatch(v, name, &args)
	switch {
	case !found:
		return nil, fmt.Errorf("'%s' object has no method '%s'", typeOf(v), name)
	case err != nil:
		return nil, fmt.Errorf("%s.%s(): %w", v.Type(), name, err)
	}
	return result, nil
}

// dispatch finds a method, and calls it unless args is nil.
func dispatch(v value.Value, name string, args *value.Args) (bool, value.Value, error) {
	switch v := v.(type) {
	case *value.Dict:
		return invoke(dictMethod(v, name), v, args)
	case value.Str:
		return invoke(strMethod(name), string(v), args)
	case Markup:
		return invoke(strMethod(name), string(v), args)
	case *value.List:
		return invoke(listMethod(name), v, args)
	case *value.Tuple:
		return invoke(searchMethod(name), v.Items, args)
	case *value.Set:
		return invoke(setMethod(name), v, args)
	case *View:
		return invoke(viewMethod(name), v, args)
	case value.Bytes:
		return invoke(bytesMethod(name), v, args)
	case value.Bool, value.Int, value.BigInt:
		return invoke(intMethod(name), v, args)
	case value.Float:
		return invoke(floatMethod(name), float64(v), args)
	case value.Time:
		return invoke(timeMethod(name), v, args)
	}
	return false, nil, nil
}

func invoke[R any](run method[R], receiver R, args *value.Args) (bool, value.Value, error) {
	if run == nil || args == nil {
		return run != nil, nil, nil
	}
	result, err := run(receiver, *args)
	return true, result, err
}

// AttrNames yields the names that Attr answers for v, for suggestions.
func AttrNames(v value.Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range strings.FieldsSeq(attrNames) {
			if Attr(v, name) != nil && !yield(name) {
				return
			}
		}
	}
}

const attrNames = `add append as_integer_ratio bit_count bit_length capitalize casefold center clear conjugate copy count ctime
date day decode denominator difference difference_update discard encode endswith expandtabs extend find format format_map
fromkeys get has_key hex hour imag index insert intersection intersection_update is_integer isalnum isalpha isascii
isdecimal isdigit isdisjoint isidentifier islower isnumeric isocalendar isoformat isoweekday isprintable isspace issubset
issuperset istitle isupper items iteritems iterkeys itervalues join keys ljust lower lstrip maketrans microsecond minute
month move_to_end numerator partition pop popitem real remove removeprefix removesuffix replace reverse rfind rindex rjust
rpartition rsplit rstrip second setdefault sort split splitlines startswith strftime strip swapcase symmetric_difference
symmetric_difference_update timestamp title to_bytes toordinal translate union update upper values weekday year zfill`
