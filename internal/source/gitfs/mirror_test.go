package gitfs

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMirrorLogsInOverHTTPS(t *testing.T) {
	const password = `it's "$(a)" \n`
	t.Setenv("HOME", t.TempDir())
	served := t.TempDir()
	create := exec.Command("sh", "-ec", "git init -qb main; git -c user.name=a -c user.email=a@example.org commit -qm start --allow-empty")
	create.Dir = served
	require.NoError(t, create.Run())
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); user != "ada" || given != password {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	resolve := func(password string, skipVerify bool) (string, error) {
		origin := Origin{URL: server.URL + "/.git", User: "ada", Password: password, SkipVerify: skipVerify}
		return NewMirror(t.TempDir(), origin, Current, nil).Resolve("main", []string{"branch"})
	}

	commit, err := resolve(password, true)
	require.NoError(t, err)
	assert.Len(t, commit, sha1Hash)
	_, err = resolve("wrong", true)
	assert.ErrorContains(t, err, "Authentication failed")
	_, err = resolve(password, false)
	assert.ErrorContains(t, err, "certificate")

	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "http.sslVerify")
	t.Setenv("GIT_CONFIG_VALUE_0", "false")
	_, err = resolve(password, false)
	assert.NoError(t, err, "the user's settings stay")
}
