package vault

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

func mappingOf(t testing.TB, text string) *value.Dict {
	mapping, err := config.ParseMapping(&diag.Source{Name: "master", Text: text})
	require.NoError(t, err)
	return mapping
}

func exampleNode(t testing.TB) Node {
	return Node{
		Name:   "web1",
		Grains: mappingOf(t, "{roles: [web, db], os: Debian, odd: '{minion}', blank: ' ', many: ["+strings.Repeat("a,", 40)+"]}"),
		Pillar: mappingOf(t, "{site: {zones: {a: 1, b: 2}}}"),
	}
}

func TestExpand(t *testing.T) {
	for pattern, want := range map[string]string{
		"plain":                                 "plain",
		"m/{minion}/x":                          "m/web1/x",
		"{grains[roles]}-{pillar[site][zones]}": "web-a web-b db-a db-b",
		"{grains[odd]}":                         "{minion}",
		"a/{pillar[absent]}":                    "",
	} {
		texts, err := exampleNode(t).Expand(pattern)
		require.NoError(t, err, pattern)
		assert.Equal(t, want, strings.Join(texts, " "), pattern)
	}
	for pattern, fault := range map[string]string{
		"{minion": "cannot read", "{id}": "cannot read", "{grains}": "cannot read", "{grains[many]}{grains[many]}": "limit of 1000",
	} {
		_, err := exampleNode(t).Expand(pattern)
		assert.ErrorContains(t, err, fault, pattern)
	}
}

func FuzzExpand(f *testing.F) {
	node := exampleNode(f)
	f.Add("a/{minion}/{grains[roles]}/{pillar[site][zones]}")
	f.Fuzz(func(t *testing.T, pattern string) {
		texts, _ := node.Expand(pattern)
		assert.LessOrEqual(t, len(texts), maxExpanded)
	})
}

func TestPolicies(t *testing.T) {
	const login = "auth: {token: t}, "
	for written, want := range map[string]string{
		login + "url: u":           "saltstack/minions saltstack/minion/web1",
		login + "server: {url: u}": "saltstack/minions saltstack/web1",
		login + "url: u, policies: {assign: ['os-{grains[os]}']}": "os-debian",
		login + "url: u, policies: []":                            "gives web1 no policies",
		login + "url: u, policies: ['{grains[blank]}']":           "gives web1 no policies",
		login + "url: u, issue: {type: approle}":                  "approle is not supported",
		login + "namespace: n":                                    "master:1: the setting vault: it has no url",
		"url: u, auth: {method: ldap}":                            "ldap is not supported",
		"url: u, auth: {token: 'sdb://env/TOKEN'}":                "profile env must be a setting with driver: env",
	} {
		settings, err := config.New(mappingOf(t, "vault: {"+written+"}"), ".")
		require.NoError(t, err)
		server := NewServer(settings, func() host.Host { return overlay.New(image.New(image.Profile{}), overlay.Options{}) })
		policies, err := server.policiesOf(exampleNode(t))
		if err != nil {
			assert.ErrorContains(t, err, want, written)
			continue
		}
		assert.Equal(t, want, strings.Join(policies, " "), written)
	}
}

func TestVersionedPath(t *testing.T) {
	for path, want := range map[string]string{
		"kv/app": "kv/data/app", "kv/data/app": "kv/data/app", "kv/metadata/app": "kv/data/app", "kv/database": "kv/data/database",
	} {
		assert.Equal(t, want, versionedPath(path, "kv", "data"))
	}
}
