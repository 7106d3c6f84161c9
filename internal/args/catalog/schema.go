package catalog

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// schemaFrame takes the global arguments, their names, the pattern of gosalt's own modules, and the
// functions. A key outside those modules may be a formula's own state.
const schemaFrame = `{
"$schema": "http://json-schema.org/draft-07/schema#",
"title": "An SLS file for gosalt",
"type": ["object", "null"],
"properties": {
  "include": {"type": "array", "items": {"type": ["string", "object"]}},
  "exclude": {"type": "array", "items": {"type": ["string", "object"]}},
  "extend": {"type": "object", "additionalProperties": {"$ref": "#/definitions/states"}}
},
"additionalProperties": {"$ref": "#/definitions/states"},
"definitions": {
"globals": {"properties": %s},
"globalNames": {"enum": %s},
"states": {
"type": ["object", "string"],
"pattern": "\\.",
"additionalProperties": {"type": "array"},
"propertyNames": {"anyOf": [{"$ref": "#/definitions/functionNames"}, {"not": {"pattern": %s}}]},
"properties": {
%s
}},
"functionNames": {"enum": %s}
}}
`

// Schema returns a JSON schema for SLS files, with one line for each function.
func (c Catalog) Schema() string {
	globals := properties(slices.Concat(c.Globals.Parameters, c.Requisites.Parameters))
	var lines, names []string
	for _, module := range Modules(c.States) {
		var functions []string
		for _, entry := range Select(c.States, module) {
			lines = append(lines, encode(value.Str(entry.Name))+": "+encode(stateSchema(entry)))
			names, functions = append(names, entry.Name), append(functions, strings.TrimPrefix(entry.Name, module+"."))
		}
		// In the long form the function is an item among its arguments.
		lines = append(lines, fmt.Sprintf(`%s: {"type": "array", "items": {"anyOf": [{"enum": %s}, {"type": "object"}]}}`,
			encode(value.Str(module)), encode(value.Strings(functions))))
	}
	own := value.Str(`^(` + strings.Join(Modules(c.States), "|") + `)\.`)
	return fmt.Sprintf(schemaFrame, encode(globals), encode(keys(globals)), encode(own), strings.Join(lines, ",\n"), encode(value.Strings(names)))
}

func encode(v value.Value) string {
	encoded, _ := pyjson.Append(nil, v, pyjson.Options{}) // plain data cannot fail
	return string(encoded)
}

func keys(dict *value.Dict) *value.List { return value.Strings(slices.Collect(dict.Names())) }

func reference(name string) *value.Dict {
	return value.NewDict().With("$ref", value.Str("#/definitions/"+name))
}

func stateSchema(entry Entry) *value.Dict {
	own := properties(entry.Parameters)
	item := value.NewDict().With("type", value.Str("object")).With("properties", own).With("allOf", value.NewList(reference("globals")))
	if !slices.ContainsFunc(entry.Parameters, func(p *args.Parameter) bool { return p.Kind == args.Extra }) {
		known := value.NewList(value.NewDict().With("enum", keys(own.Copy().With("name", value.None))), reference("globalNames"))
		item.With("propertyNames", value.NewDict().With("anyOf", known))
	}
	return value.NewDict().With("description", value.Str(entry.Doc)).With("type", value.Str("array")).With("items", item)
}

func properties(parameters []*args.Parameter) *value.Dict {
	all := value.NewDict()
	for _, parameter := range parameters {
		property := value.NewDict().With("description", value.Str(parameter.Doc))
		switch parameter.Kind {
		case args.Rest, args.Extra:
			continue
		case args.Lacking:
			property.With("description", value.Str("Not supported by gosalt."))
		case args.Ignored:
			property.With("description", value.Str("Accepted, without effect."))
		}
		if types := jsonTypes(formOf(parameter)); types != "" {
			property.With("type", value.Strings(strings.Fields(types)))
		}
		for _, name := range parameter.Names {
			all.With(name, property)
		}
	}
	return all
}

// jsonTypes is as lenient as decoding. Text may also be a slot, and null leaves an argument out.
func jsonTypes(takes form) string {
	switch takes {
	case text, path:
		return "string number boolean null"
	case boolean:
		return "boolean integer string null"
	case integer, number, seconds, mode:
		return "number string null"
	case mapping:
		return "object string null"
	}
	return ""
}
