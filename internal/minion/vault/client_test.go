package vault

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host/linux"
	"gosalt/internal/value"
)

func serve(t *testing.T, start func(http.Handler) *httptest.Server, handler http.Handler) string {
	server := start(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func post(t *testing.T, url string) (*value.Dict, error) {
	c := &client{settings: &settings{url: url, skipVerify: true}, machine: linux.New(linux.Options{})}
	return c.call(t.Context(), request{path: "x", token: "s3cret", body: value.NewDict().With("a", value.Int(1))})
}

func TestOnlyAStandbysRedirectIsFollowed(t *testing.T) {
	plain := httptest.NewServer
	secure := httptest.NewTLSServer
	for name, test := range map[string]struct {
		standby, active func(http.Handler) *httptest.Server
		status, hops    int
		isFollowed      bool
	}{
		"https":        {secure, secure, http.StatusTemporaryRedirect, 1, true},
		"http":         {plain, plain, http.StatusTemporaryRedirect, 1, true},
		"downgrade":    {secure, plain, http.StatusTemporaryRedirect, 1, false},
		"other status": {secure, secure, http.StatusFound, 1, false},
		"second hop":   {secure, secure, http.StatusTemporaryRedirect, 2, false},
	} {
		var isReached atomic.Bool
		url := serve(t, test.active, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			isReached.Store(true)
			assert.Equal(t, "s3cret", r.Header.Get("X-Vault-Token"), name)
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body)
		}))
		for range test.hops {
			url = serve(t, test.standby, http.RedirectHandler(url, test.status))
		}
		reply, err := post(t, url)
		assert.Equal(t, test.isFollowed, isReached.Load(), name)
		if !test.isFollowed {
			assert.ErrorContains(t, err, "it redirects to", name)
			continue
		}
		require.NoError(t, err, name)
		assert.Equal(t, value.Int(1), reply.Field("a"), name)
	}
}

func TestAStandbyThatLagsIsAskedAgain(t *testing.T) {
	var tries atomic.Int32
	_, err := post(t, serve(t, httptest.NewServer, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			w.WriteHeader(http.StatusPreconditionFailed)
		}
		_, _ = io.WriteString(w, "{}")
	})))
	require.NoError(t, err)
	assert.EqualValues(t, 2, tries.Load())
}
