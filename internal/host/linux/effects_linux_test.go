package linux

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/overlay"
)

func TestCommandsEndAndKeepTheirSettingsToThemselves(t *testing.T) {
	h := New(Options{})
	result, err := h.Run(t.Context(), host.Command{
		Argv:  []string{"sh", "-c", `umask; cat; echo "$A" >&2; exit 3`},
		Umask: new(host.Mode(0o057)), Stdin: "in\n", Env: []string{"A=b"}, MergeStderr: true,
	})
	require.NoError(t, err)
	assert.Equal(t, host.Result{PID: result.PID, Status: 3, Stdout: "0057\nin\nb\n"}, result)

	_, err = h.Run(t.Context(), host.Command{Argv: []string{"sh", "-c", "trap '' TERM; sleep 600"}, Timeout: 50 * time.Millisecond})
	require.ErrorIs(t, err, host.ErrTimeout)

	result, err = h.Run(t.Context(), host.Command{Argv: []string{"sh", "-c", "sleep 600 & printf $!"}})
	require.NoError(t, err)
	daemon, err := strconv.Atoi(result.Stdout)
	require.NoError(t, err)
	assert.NoError(t, syscall.Kill(daemon, syscall.SIGKILL), "the daemon should outlive the command")
}

func TestACommandRunsAsItsUserAlone(t *testing.T) {
	h := New(Options{})
	nobody, err := h.User("nobody")
	if self, _ := h.Self(); self != 0 || err != nil {
		t.Skip("needs root, and the user nobody")
	}
	result, err := h.Run(t.Context(), host.Command{Argv: []string{"sh", "-c", `echo $(id -u) $(id -ru) $(id -G) $USER $HOME`}, User: "nobody", Dir: "/"})
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintln(nobody.UID, nobody.UID, nobody.GID, "nobody", nobody.Home), result.Stdout)

	_, err = h.Run(t.Context(), host.Command{Argv: []string{"true"}, User: "no such user"})
	assert.ErrorIs(t, err, fs.ErrNotExist, "an unknown user must not mean root")
}

func TestDownloadsAreRetriedVerifiedAndCached(t *testing.T) {
	body := strings.Repeat("large ", smallContent)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			w.Header().Set("Content-Length", "100")
			_, _ = w.Write([]byte("cut off"))
		case 3:
			<-r.Context().Done()
		default:
			_, _ = w.Write([]byte(body))
		}
	}))
	defer server.Close()
	cache := host.Path(t.TempDir())
	h := New(Options{CacheDir: cache})
	h.clients.firstPause, h.clients.stall = time.Millisecond, 2*time.Second
	digest, _ := host.DigestOf(host.Bytes(body), "sha256")
	download := host.Download{URL: strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/a?token=hunter2", Digest: digest}

	_, err := overlay.New(h, overlay.Options{}).Download(t.Context(), download)
	require.NoError(t, err)
	assert.NoDirExists(t, string(cache.Join("downloads")), "a preview keeps nothing")
	for range 2 {
		content, err := h.Download(t.Context(), download)
		require.NoError(t, err)
		same, _ := host.SameContent(content, host.Bytes(body))
		assert.True(t, same)
	}
	assert.EqualValues(t, 5, requests.Load())
	folder, _ := h.Stat(cache.Join("downloads"))
	assert.Equal(t, host.Mode(0o700), folder.Mode)

	download.Digest.Hex = strings.Repeat("0", 64)
	_, err = h.Download(t.Context(), download)
	require.ErrorAs(t, err, &host.DigestError{})
	assert.NotContains(t, err.Error(), "hunter2")
}
