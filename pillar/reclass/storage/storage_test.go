package storage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

func load(text string) (*value.Dict, error) {
	data, err := pyyaml.Load(&diag.Source{Name: "config.yml", Text: text}, pyyaml.Reclass)
	mapping, _ := data.(*value.Dict)
	return mapping, err
}

func TestNodes(t *testing.T) {
	const repeated = "a: {name: n<<count>>, domain: d, repeat: {count: 2, "
	for _, test := range []struct{ entries, node, key, want string }{
		{"a: {name: n, domain: d}", "n.d", "parameters", "{'linux': {'system': {'name': 'n', 'domain': 'd', 'cluster': 'default', 'environment': 'prd'}}}"},
		{"a: {name: n, domain: d, classes: [x]}, b: {name: n, classes: [z]}, part: {}", "n.d", "classes", "['x', 'z']"},
		{"a: {name: n, domain: d, params: {p: '7', q: 'a: b'}}", "n.d", "parameters:_param", "{'p': 7, 'q': 'a: b'}"},
		{repeated + "start: 9, digits: 3}}", "n010.d", "parameters:linux:system:name", "'n010'"},
		{repeated + "params: {p: {value: a<<count>>, start: 5, interpolate: true}}}}", "n2.d", "parameters:_param:p", "'${_param:a6}'"},
		{repeated + "ip_ranges: {r: '10.0.0.255-10.0.0.255,10.0.2.1-10.0.2.9'}, params: {p: {value: <<r>>}}}}", "n2.d", "parameters:_param:p", "'10.0.2.1'"},
		{repeated + "network_ranges: {r: 10.0.0.1/24-10.0.9.1/24}, params: {p: {value: <<r>>}}}}", "n2.d", "parameters:_param:p", "'10.0.1.1'"},
	} {
		storage, err := load("node: {" + test.entries + "}")
		require.NoError(t, err)
		nodes, err := Nodes(storage)
		require.NoError(t, err, test.entries)
		assert.Equal(t, test.want, value.Repr(value.Lookup(nodes[test.node], test.key, ":")), test.entries)
	}
}

func TestFaultyRepeat(t *testing.T) {
	for repeat, want := range map[string]string{
		"{count: 9999999999}":        "limit of 100000 nodes",
		"3":                          "repeat needs a count",
		"{count: 1, start: x}":       "start must be a whole number",
		"{count: 1, params: {p: 1}}": "p has no value",
		"{count: 3, ip_ranges: {r: 10.0.0.1-10.0.0.2}}": "it has 2 addresses for 3 nodes",
		"{count: 1, ip_ranges: {r: 10.0.0.1}}":          "cannot use the range r",
	} {
		storage, err := load("node: {a: {name: n, domain: d, repeat: " + repeat + "}}")
		require.NoError(t, err)
		_, err = Nodes(storage)
		assert.ErrorContains(t, err, "config.yml:1: ")
		assert.ErrorContains(t, err, want)
	}
}

func FuzzStorage(f *testing.F) {
	f.Add("node: {a: {name: n<<count>>, domain: d, repeat: {count: 2, network_ranges: {r: '::/0-::/0'}, params: {p: {value: <<r>>}}}}}")
	f.Add("class_mapping: {a: {expression: [<<node_hostname>>__equals__n], node_class: {value: [c]}, node_param: {p: {value_template: <<x>>}}}}")
	f.Fuzz(func(t *testing.T, text string) {
		storage, _ := load(text)
		nodes, _ := Nodes(storage)
		if classified, _ := Classify(storage, "n.d", func(string) value.Value { return nil }); classified.File != nil {
			nodes["n.d"] = classified.File
		}
		for _, file := range nodes {
			require.NotNil(t, file.Field("parameters"))
		}
	})
}
