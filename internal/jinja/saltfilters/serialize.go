package saltfilters

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func serializerFilters() table {
	return table{
		"json":                    define(formatJSON, "value", "sort_keys indent"),
		"tojson":                  define(toJSON, "val", "indent sort_keys ensure_ascii separators"),
		"yaml":                    define(formatYAML, "value", "flow_style"),
		"dict_to_sls_yaml_params": define(slsParameters, "value", "flow_style"),
		"xml":                     define(formatXML, "value", ""),
		"python":                  formatPython,
		"load_yaml":               loader(LoadYAML),
		"load_json":               loader(pyjson.Load),
		"load_text":               unary(loadText),
		"yaml_encode":             unary(yamlEncode),
		"yaml_dquote":             unary(quoter(pyyaml.DoubleQuoted)),
		"yaml_squote":             unary(quoter(pyyaml.SingleQuoted)),
		"json_encode_list":        define(encodeList, "data", ""),
		"json_decode_list":        define(encodeList, "data", ""),
		"json_encode_dict":        define(encodeDict, "data", ""),
		"json_decode_dict":        define(encodeDict, "data", ""),
	}
}

// dumpJSON writes the input, indented by the parameter of that number.
func dumpJSON(p *params, indent int, options pyjson.Options) (string, error) {
	options.Multiline, options.Limit = p.Given(indent), builtin.MaxText
	if text, ok := p.Value(indent, nil).(value.Str); ok {
		options.IndentText = string(text)
	} else {
		options.Indent = p.Int(indent, 0)
	}
	out, err := pyjson.Append(nil, input(p), options)
	return string(out), err
}

func formatJSON(p *params) (value.Value, error) {
	text, err := dumpJSON(p, 2, pyjson.Options{SortKeys: p.Bool(1, true)})
	return builtin.Markup(text), err
}

func toJSON(p *params) (value.Value, error) {
	options := pyjson.Options{SortKeys: p.Bool(2, false), ASCII: p.Bool(3, true)}
	if p.Given(4) {
		separators := value.Texts(p.Items(4))
		if len(separators) != 2 {
			return nil, errors.New("separators must be a pair, such as (',', ':')")
		}
		options.ItemSeparator, options.KeySeparator = separators[0], separators[1]
	}
	text, err := dumpJSON(p, 1, options)
	if strings.ContainsAny(text, "<>&'") {
		text = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text)
	}
	return value.Str(text), err
}

func dumpYAML(v, flowStyle value.Value) (value.Value, error) {
	options := pyyaml.Options{Layout: pyyaml.LayoutOf(flowStyle), AllowUnicode: true, Anchors: true, Limit: builtin.MaxText}
	text, err := pyyaml.Dump(v, options)
	return builtin.Markup(strings.TrimFunc(text, builtin.IsSpace)), err
}

func formatYAML(p *params) (value.Value, error) {
	return dumpYAML(input(p), p.Value(1, value.Bool(true)))
}

func slsParameters(p *params) (value.Value, error) {
	arguments := value.NewList()
	for _, entry := range needDict(p, 0).Entries() {
		arguments.Append(value.DictOf([]value.Entry{entry}))
	}
	return dumpYAML(arguments, p.Value(1, value.Bool(false)))
}

func formatPython(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	printed, err := rt.ApplyFilter("pprint", input, args)
	return builtin.Markup(value.Text(printed)), err
}

// LoadYAML reads text as load_yaml and import_yaml do: !!binary gives text where it is UTF-8, and
// pairs are lists.
func LoadYAML(src *diag.Source) (value.Value, error) {
	loaded, err := pyyaml.Load(src, pyyaml.Salt)
	if err != nil || !strings.Contains(src.Text, "!") {
		return loaded, err
	}
	return convertScalars(loaded, textIfUTF8)
}

// loadText also takes an imported template, which prints as its output.
func loadText(v value.Value) (value.Value, error) {
	if printable, ok := v.(value.HasText); ok {
		return value.Str(printable.Text()), nil
	}
	return v, nil
}

func loader(load func(*diag.Source) (value.Value, error)) expr.Filter {
	return func(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
		return unary(func(v value.Value) (value.Value, error) { return loadPlaced(rt, v, load) })(rt, input, args)
	}
}

// loadPlaced places a fault in the file that the text came from or, if that is not known, at the filter.
func loadPlaced(rt expr.Runtime, v value.Value, load func(*diag.Source) (value.Value, error)) (value.Value, error) {
	v, _ = loadText(v)
	text, err := rawBytes(v)
	if err != nil {
		return nil, err
	}
	loaded, err := load(&diag.Source{Name: "the text", Text: text})
	if err == nil {
		return loaded, nil
	}
	if source := rt.SourceOf(text); source != nil {
		return load(source)
	}
	fault := diag.Split(err)[0]
	unplaced := &diag.Error{Cause: fault.Cause, Notes: fault.Notes}
	if fault.Pos.Line > 1 {
		unplaced = unplaced.Note(fmt.Sprintf("in line %d of the text", fault.Pos.Line))
	}
	return nil, unplaced
}

func quoter(style pyyaml.Style) func(value.Value) (value.Value, error) {
	return func(v value.Value) (value.Value, error) {
		return value.Str(pyyaml.Quote(value.TypedText(v), style)), nil
	}
}

func yamlEncode(v value.Value) (value.Value, error) {
	if text, ok := v.(value.Str); ok {
		return value.Str(pyyaml.Quote(string(text), pyyaml.DoubleQuoted)), nil
	}
	if text, ok := pyyaml.ScalarText(v); ok {
		return value.Str(text), nil
	}
	return nil, fmt.Errorf("takes a scalar, not '%s'; use the filter yaml", v.Type())
}

func encodeList(p *params) (value.Value, error) {
	return convertScalars(value.NewList(p.Items(0)...), textToBytes)
}

func encodeDict(p *params) (value.Value, error) { return convertScalars(needDict(p, 0), textToBytes) }

func textToBytes(v value.Value) value.Value {
	if text, ok := builtin.Plain(v).(value.Str); ok {
		return value.Bytes(text)
	}
	return v
}

func textIfUTF8(v value.Value) value.Value {
	if data, ok := v.(value.Bytes); ok && utf8.ValidString(string(data)) {
		return value.Str(data)
	}
	return v
}

// convertScalars returns a copy of root with each key and scalar converted, and lists for tuples.
func convertScalars(root value.Value, convert func(value.Value) value.Value) (value.Value, error) {
	var walk walker
	var visit func(value.Value) (value.Value, error)
	visit = func(v value.Value) (value.Value, error) {
		defer walk.leave()
		if err := walk.enter(); err != nil {
			return nil, err
		}
		if items, ok := sequenceItems(v); ok {
			return mapItems(items, visit)
		}
		dict, ok := v.(*value.Dict)
		if !ok {
			return convert(v), nil
		}
		converted := value.NewDict()
		for _, entry := range dict.Entries() {
			item, err := visit(entry.Value)
			if err != nil {
				return nil, err
			}
			converted.Put(value.Entry{Key: convert(entry.Key), Value: item, Pos: entry.Pos})
		}
		return converted, nil
	}
	return visit(root)
}

// walker bounds a recursion over containers, which may hold themselves or repeat each other.
type walker struct {
	depth, visited int
}

func (w *walker) enter() error {
	w.visited++
	w.depth++
	if w.depth > value.MaxDepth {
		return value.ErrTooDeep
	}
	return builtin.CheckItems(w.visited, 1)
}

func (w *walker) leave() { w.depth-- }
