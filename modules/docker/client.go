package docker

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// Name is that of a container, a network or a volume. It cannot be taken for an option.
type Name string

func (n *Name) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if !regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*$`).MatchString(text) {
		return fmt.Errorf("%q is no name for Docker, which takes letters, digits and then also _ . and -", text)
	}
	*n = Name(text)
	return nil
}

// Names are several, in a list or with commas between them.
type Names []string

func (n *Names) DecodeArg(given value.Value) (err error) {
	*n, err = each(given, "", func(word string) ([]string, error) {
		return []string{word}, new(Name).DecodeArg(value.Str(word))
	})
	return err
}

func client(words ...string) host.Command {
	return tool.Command(append([]string{"docker"}, words...)...)
}

// explain makes a stopped daemon something that an earlier state of a preview may yet start.
func explain(err error) error {
	if tool.Said(err, "daemon running") || tool.Said(err, "daemon is running") {
		return host.Missing("%s", err)
	}
	return err
}

func ask(ctx context.Context, view host.View, words ...string) (string, error) {
	said, err := tool.Ask(ctx, view, client(words...))
	return said, explain(err)
}

// Change is something to do to the daemon's objects.
type Change = func(context.Context, host.Host) error

// Do runs a subcommand that changes something.
func Do(ctx context.Context, h host.Host, words ...string) error {
	_, err := tool.Run(ctx, h, client(words...))
	return explain(err)
}

func decode(text string) (value.Value, error) {
	data, err := pyjson.Load(&diag.Source{Text: text})
	if err != nil {
		return nil, errors.New("docker did not answer in JSON") // the cause would quote a container's environment
	}
	return data, nil
}

// inspectAll describes every object of a kind with two processes. format leaves out what is not needed.
func inspectAll(ctx context.Context, view host.View, kind, format string, options ...string) ([]value.Value, error) {
	listing, err := ask(ctx, view, append([]string{kind, "ls", "--quiet"}, options...)...)
	if err != nil || listing == "" {
		return nil, err
	}
	ids := slices.Compact(slices.Sorted(strings.FieldsSeq(listing)))
	said, err := ask(ctx, view, append([]string{kind, "inspect", "--format=" + format}, ids...)...)
	if err != nil && !isGone(err) { // one may have ended meanwhile
		return nil, err
	}
	var all []value.Value
	for line := range strings.Lines(said) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		object, err := decode(line)
		if err != nil {
			return nil, err
		}
		all = append(all, object)
	}
	return all, nil
}

func isGone(err error) bool {
	return (tool.Said(err, "No such ") || tool.Said(err, "no such ")) && !tool.Said(err, "o such file or directory")
}

// at follows a path such as Config.Env. A list on the way gives the list of its items' values.
func at(data value.Value, path string) value.Value {
	if path == "" {
		return value.OrNone(data)
	}
	if list, ok := data.(*value.List); ok {
		found := value.NewList()
		for _, item := range list.Items {
			found.Append(at(item, path))
		}
		return found
	}
	key, rest, _ := strings.Cut(path, ".")
	mapping, _ := data.(*value.Dict)
	return at(mapping.Field(key), rest)
}

// textAt is empty for None, zero and false.
func textAt(data value.Value, path string) string {
	if found := at(data, path); value.Truth(found) {
		return value.Text(found)
	}
	return ""
}

func entriesOf(data value.Value) []value.Entry {
	mapping, _ := data.(*value.Dict)
	return mapping.Entries()
}

func itemsOf(data value.Value) []value.Value {
	if list, ok := data.(*value.List); ok {
		return list.Items
	}
	return nil
}
