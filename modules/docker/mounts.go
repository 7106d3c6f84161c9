package docker

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/value"
)

// binds are SOURCE:TARGET, and then any options but the default, rw.
type binds []string

func (b *binds) DecodeArg(given value.Value) (err error) {
	written := value.NewList()
	for _, member := range members(given) {
		if _, isMapping := member.(*value.Dict); !isMapping {
			written.Append(member)
		}
		for _, entry := range entriesOf(member) {
			written.Append(value.Str(value.Text(entry.Key) + ":" + bindTarget(entry.Value)))
		}
	}
	*b, err = each(written, "", func(word string) ([]string, error) {
		if !path.IsAbs(targetOf(word)) || strings.Count(word, ":") > 2 {
			return nil, fmt.Errorf("%q is not of the form SOURCE:/target or SOURCE:/target:options", word)
		}
		return []string{bind(word)}, nil
	})
	return err
}

// bindTarget reads what Docker's Python library maps a source to.
func bindTarget(given value.Value) string {
	if _, isMapping := given.(*value.Dict); !isMapping {
		return value.Text(given)
	}
	if value.Truth(at(given, "ro")) {
		return textAt(given, "bind") + ":ro"
	}
	return textAt(given, "bind") + ":" + cmp.Or(textAt(given, "mode"), "rw")
}

func (binds) read(inspected value.Value) []string { return converted(plain(inspected), bind) }

func bind(word string) string { return strings.TrimSuffix(word, ":rw") }

// targetOf returns the path in the container.
func targetOf(word string) string {
	parts := strings.Split(word, ":")
	return path.Clean(parts[min(1, len(parts)-1)])
}

// volumes are the paths of anonymous ones.
type volumes []string

func (v *volumes) DecodeArg(given value.Value) (err error) {
	*v, err = each(given, "", func(word string) ([]string, error) {
		if !path.IsAbs(word) || strings.Contains(word, ":") {
			return nil, fmt.Errorf("%q is no absolute path; SOURCE:/target belongs in binds", word)
		}
		return []string{path.Clean(word)}, nil
	})
	return err
}

func (volumes) read(inspected value.Value) []string {
	return converted(plain(inspected), func(word string) string { return path.Clean(keyOf(word)) })
}

// tmpfs are PATH:options.
type tmpfs []string

func (t *tmpfs) DecodeArg(given value.Value) (err error) {
	*t, err = each(given, ":", func(word string) ([]string, error) {
		return []string{strings.TrimSuffix(word, ":")}, nil
	})
	return err
}

func (tmpfs) read(inspected value.Value) []string {
	return converted(plain(inspected), func(word string) string {
		return strings.TrimSuffix(strings.Replace(word, "=", ":", 1), ":")
	})
}

// devices are HOST:CONTAINER:permissions.
type devices []string

func (d *devices) DecodeArg(given value.Value) (err error) {
	*d, err = each(given, "", func(word string) ([]string, error) {
		outside, rest, _ := strings.Cut(word, ":")
		if !path.IsAbs(rest) {
			rest = outside + ":" + rest
		}
		inside, permissions, _ := strings.Cut(rest, ":")
		return []string{outside + ":" + inside + ":" + cmp.Or(permissions, "rwm")}, nil
	})
	return err
}

func (devices) read(inspected value.Value) []string {
	return formatted(inspected, "%s:%s:%s", "PathOnHost", "PathInContainer", "CgroupPermissions")
}

// formatted makes a word of each mapping in a list.
func formatted(inspected value.Value, format string, keys ...string) []string {
	var words []string
	for _, item := range itemsOf(inspected) {
		var operands []any
		for _, key := range keys {
			operands = append(operands, value.Text(at(item, key)))
		}
		words = append(words, fmt.Sprintf(format, operands...))
	}
	return words
}
