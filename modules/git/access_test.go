package git

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:a@b@example.org/x@y":        "https://<redacted>@example.org/x@y",
		"'http://token@a' or 'https://u:p@b/c'": "'http://<redacted>@a' or 'https://<redacted>@b/c'",
		"ssh://git@example.org/x":               "ssh://git@example.org/x",
		"https://example.org me@example.org":    "https://example.org me@example.org",
	} {
		assert.Equal(t, want, Redact(text))
	}
}

func TestOpenKeepsCredentialsOutOfArguments(t *testing.T) {
	g, address, err := Access{Identity: Identity{Keys: []string{"/my key"}}}.Open(Git{}, "https://me:a%2Fb@example.org:8443/x")
	require.NoError(t, err)
	assert.Equal(t, "https://example.org:8443/x", address)
	assert.Contains(t, g.Env, "GOSALT_GIT_PASSWORD=a/b")
	assert.Contains(t, g.Env, "GIT_SSH_COMMAND=ssh -o IdentitiesOnly=yes -o BatchMode=yes -i '/my key'")
	assert.NotContains(t, strings.Join(g.Options, " "), "a/b")

	_, _, err = Access{HTTPSPassword: "x"}.Open(Git{}, "http://example.org/x")
	assert.ErrorContains(t, err, "need an https URL")
}
