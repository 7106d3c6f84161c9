package git

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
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

// silent is a machine whose git never ends.
type silent struct{ host.Host }

func (silent) Probe(_ context.Context, command host.Command) (host.Result, error) {
	if command.Timeout == 0 {
		return host.Result{}, errors.New("it would wait for ever")
	}
	return host.Result{}, host.ErrTimeout
}

func (s silent) Run(ctx context.Context, command host.Command) (host.Result, error) {
	return s.Probe(ctx, command)
}

func TestGitHasATimeLimit(t *testing.T) {
	_, err := Git{}.Ask(t.Context(), silent{}, "ls-remote")
	assert.ErrorContains(t, err, "git ls-remote did not end within 10m")
	_, err = Git{}.Run(t.Context(), silent{}, "clone")
	assert.ErrorContains(t, err, "git clone did not end within 4h")
}
