package ssh

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheck(t *testing.T) {
	for _, host := range []string{"web1", "web-1.example.org", "192.0.2.1", "2001:db8::1"} {
		assert.NoError(t, Access{Host: host, User: "a.b@c", Cache: "/it's $mine"}.Check())
	}
	for _, word := range []string{"-oProxyCommand=x", "a b", "a;b", "a`b`c", "a$(b)c", "a\nb", "a%hb", "ssh://a", "é"} {
		assert.Error(t, Access{Host: word, Cache: "/c"}.Check(), word)
		assert.Error(t, Access{Host: "a", User: word, Cache: "/c"}.Check(), word)
	}
	for _, access := range []Access{{Cache: "/c"}, {Host: "root@a", Cache: "/c"}, {Host: "a", Cache: "c"}, {Host: "a", Cache: "/c\nd"}, {Host: "a", Cache: "/c", Port: -1}} {
		assert.Error(t, access.Check(), access)
	}
}

func TestScriptsSuitEveryLoginShell(t *testing.T) {
	assert.NotRegexp(t, `['\\!\n]`, runScript+installScript+asRoot+onTerminal+asRootAsking+signAsRoot)
}

func TestArgumentsOverrideAConfigurationForLogins(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("needs ssh")
	}
	config := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(config, []byte("RemoteCommand tmux attach\nRequestTTY force\n"), 0o600))
	// With -G, ssh prints its settings and connects to nothing.
	settings, err := exec.CommandContext(t.Context(), "ssh", append([]string{"-G"}, Access{Host: "web1"}.arguments(config, runScript, false)...)...).CombinedOutput()
	require.NoError(t, err, string(settings))
	assert.NotContains(t, string(settings), "tmux")
	assert.Regexp(t, "requesttty (false|no)", string(settings))
}
