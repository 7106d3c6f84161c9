package reclass

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestReferenceDefaults(t *testing.T) {
	for written, want := range map[string]string{
		"${size::small}":                         "'large'",
		"${port::8080}":                          "8080",
		"${table:b:c::[1, two]}":                 "[1, 'two']",
		"${port::${table}}":                      "{'a': None}",
		"${table:a::1}":                          "None",
		"${port::${lost::x}}":                    "'x'",
		"${size::${lost}}":                       "'large'",
		"${table:${key::a}::1}":                  "None",
		"http://${host::::1}:${port::${size}-1}": "'http://::1:large-1'",
		"a${suffix::''}":                         "'a'",
	} {
		text := "parameters:\n  size: large\n  table: {a: null}\n  got: |-\n    " + written
		inv := files{"nodes/n": text}.open(t, testSettings())
		node, err := inv.Node("n", NodeOptions{})
		require.NoError(t, err, written)
		assert.Equal(t, want, value.Repr(node.Parameters.Field("got")), written)
	}
	for written, want := range map[string]string{
		"${::1}":          "a reference has a default but no key",
		"${port::[1}":     "nodes/n.yml:1: the default of the reference in got is not YAML",
		"${port::${b}}":   "cannot resolve ${b}",
		"${${key}::x}":    "cannot resolve ${key}",
		"${port::${got}}": "got refers to itself",
	} {
		inv := files{"nodes/n": "parameters: {got: '" + written + "'}"}.open(t, testSettings())
		_, err := inv.Node("n", NodeOptions{})
		assert.ErrorContains(t, err, want)
	}
}

func TestClassWildcards(t *testing.T) {
	model := files{
		"classes/users/bob":     "parameters: {users: [bob]}",
		"classes/users/ann":     "parameters: {users: [ann]}",
		"classes/users/ops/cy":  "parameters: {users: [cy]}",
		"classes/users/.draft":  "parameters: {users: [draft]}",
		"classes/users/init":    "classes: [.*]",
		"classes/users/ops/all": "classes: [.*]",
		"classes/users/[ab]":    "",
		"classes/team":          "parameters: {team: ops, users: []}",
		"nodes/faulty":          "classes: [admins.*]",
	}
	inv := model.open(t, testSettings())
	for classes, want := range map[string]string{
		"[users.*]":                 "['ann', 'bob', 'cy']",
		"[users.bob, 'users.???']":  "['bob', 'ann']",
		"[users]":                   "['ann', 'bob', 'cy']",
		"[team, 'users.${team}.*']": "['cy']",
		"[team, 'users.[ab]']":      "[]",
	} {
		assert.Equal(t, want, lookup(t, inv, "n", NodeOptions{Data: mapping(t, "classes: "+classes)}, "users"), classes)
	}
	options := NodeOptions{Data: mapping(t, "classes: ['users.[ab]?*']")}
	assert.Equal(t, "['users.ann', 'users.bob']", lookup(t, inv, "n", options, "__reclass__:classes"))
	_, err := inv.Node("faulty", NodeOptions{})
	assert.ErrorContains(t, err, "cannot find the class admins.*")
}

func TestClassNameFromNode(t *testing.T) {
	inv := files{
		"classes/size/small": "parameters: {cpus: 1}",
		"classes/size/large": "parameters: {cpus: 8}",
		"classes/sized":      "classes: ['size.${size::small}']",
		"classes/fixed":      "parameters: {size: small}",
		"nodes/plain":        "classes: [sized]",
		"nodes/big":          "{classes: [sized], parameters: {size: large}}",
		"nodes/decided":      "{classes: [fixed, sized], parameters: {size: large}}",
	}.open(t, testSettings())
	assert.Equal(t, "1", lookup(t, inv, "plain", NodeOptions{}, "cpus"))
	assert.Equal(t, "8", lookup(t, inv, "big", NodeOptions{}, "cpus"), "nodes with one list share no role here")
	assert.Equal(t, "8", lookup(t, inv, "plain", NodeOptions{Overrides: mapping(t, "size: large")}, "cpus"))
	assert.Equal(t, "1", lookup(t, inv, "decided", NodeOptions{}, "cpus"), "what reclass resolves stays as it is")
}

func TestNamePathIsUnlisted(t *testing.T) {
	settings := testSettings()
	settings.ComposeNodeName = true
	text := "parameters: {got: '${_reclass_:name:path} ${_reclass_:name:parts}'}"
	inv := files{"nodes/prod/db.example": text, "nodes/_made/web": text}.open(t, settings)
	assert.Equal(t, "prod/db.example ['prod', 'db.example']", lookup(t, inv, "prod.db.example", NodeOptions{}, "got"))
	assert.Equal(t, "web ['web']", lookup(t, inv, "web", NodeOptions{}, "got"))
	assert.Equal(t, "{'full': 'web', 'short': 'web'}", lookup(t, inv, "web", NodeOptions{}, "_reclass_:name"))
}

func TestRemovalInVainWarns(t *testing.T) {
	inv := files{
		"classes/common": "applications: [web, ntp]",
		"classes/quiet":  "applications: [~ntp]",
		"classes/both":   "{classes: [common], applications: [~ntp]}",
	}.open(t, testSettings())
	for file, warns := range map[string]bool{
		"classes: [common, quiet]":                         true,
		"classes: [common, both]":                          true,
		"classes: [quiet, common]":                         false,
		"classes: [both]":                                  false,
		"{classes: [common, quiet], applications: [~ntp]}": false,
		"{classes: [common, quiet], applications: [ntp]}":  false,
	} {
		node, err := inv.Node("n", NodeOptions{Data: mapping(t, file)})
		require.NoError(t, err)
		if warns {
			assert.ErrorContains(t, node.Warnings(), ".yml:1: ~ntp has no effect", file)
		} else {
			assert.NoError(t, node.Warnings(), file)
		}
	}
}
