package report

import (
	"cmp"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// Outputter prints a function's answer as one of salt-call's outputters does.
type Outputter struct {
	// Name is what --out takes.
	Name string
	// Node labels the answer; by default it is "local".
	Node string
	// Indent is --out-indent, or nil.
	Indent  *int
	Palette Palette
	// StateOutput and Quiet are the settings state_output and, negated, state_verbose.
	StateOutput string
	Quiet       bool
	// Terse and Exclude list the results, such as True, that the state output filter shortens and leaves out.
	Terse, Exclude []string
}

// Check refuses an outputter that gosalt lacks, so that this shows before anything runs.
func (o Outputter) Check() error {
	_, err := o.Format(value.NewDict())
	return err
}

// Format returns the text for an answer.
func (o Outputter) Format(answer value.Value) (string, error) {
	local := value.NewDict().With(o.label(), answer)
	switch o.Name {
	case "highstate":
		return o.highstate(answer)
	case "txt":
		var text strings.Builder
		for _, line := range lines(Printable(value.Text(answer))) {
			text.WriteString(o.label() + ": " + line + "\n")
		}
		return text.String(), nil
	case "newline_values_only":
		return o.FormatBare(answer)
	}
	return o.FormatBare(local)
}

// IsDocument reports whether the answers of several nodes can be printed as one mapping.
func (o Outputter) IsDocument() bool { return o.Name == "json" || o.Name == "yaml" || o.Name == "raw" }

// FormatBare returns the text for data that is no one node's, such as a runner's answer.
func (o Outputter) FormatBare(data value.Value) (string, error) {
	switch o.Name {
	case "json":
		return o.json(data)
	case "yaml":
		return pyyaml.Dump(data, pyyaml.Options{AllowUnicode: true, Indent: o.indent(2)})
	case "nested", "highstate":
		return o.nested(data, 0) + "\n", nil
	case "txt":
		return Printable(value.Text(data)) + "\n", nil
	case "newline_values_only":
		if list, ok := data.(*value.List); ok {
			return strings.Join(value.Texts(list.Items), "\n") + "\n", nil
		}
		return value.Text(data) + "\n", nil
	case "raw":
		return value.Repr(data) + "\n", nil
	case "quiet":
		return "", nil
	}
	return "", fmt.Errorf("the outputter %s is %w; use highstate, nested, json, yaml, txt, raw, newline_values_only or quiet", o.Name, args.ErrUnsupported)
}

func (o Outputter) label() string { return cmp.Or(o.Node, "local") }

func (o Outputter) indent(fallback int) int {
	if o.Indent == nil {
		return fallback
	}
	return max(*o.Indent, 0)
}

func (o Outputter) json(data value.Value) (string, error) {
	return formatJSON(data, pyjson.Options{Indent: o.indent(4), Multiline: o.Indent != nil && *o.Indent == 0})
}

func formatJSON(data value.Value, options pyjson.Options) (string, error) {
	options.Default = func(other value.Value) (value.Value, error) {
		if data, ok := other.(value.Bytes); ok {
			return value.Str(strings.ToValidUTF8(string(data), "\ufffd")), nil
		}
		return value.Str(value.Text(other)), nil
	}
	text, err := pyjson.Append(nil, data, options)
	return string(append(text, '\n')), err
}

// JSONLine returns data as one line of JSON, in ASCII, so that it holds no control character.
func JSONLine(data value.Value) (string, error) { return formatJSON(data, pyjson.Options{ASCII: true}) }

// JSON returns data as the native commands print it.
func JSON(data value.Value) (string, error) { return formatJSON(data, pyjson.Options{Indent: 2}) }
