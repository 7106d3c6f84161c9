package linux

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/overlay"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func downloaded(t *testing.T, h *Host, address string) (string, error) {
	content, err := h.Download(t.Context(), host.Download{URL: address})
	if err != nil {
		return "", err
	}
	data, err := host.ReadAll(content)
	return string(data), err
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

func TestOnlyAWholeFileIsADownload(t *testing.T) {
	for status, whole := range map[int]bool{200: true, 203: true, 202: false, 204: false, 206: false} {
		_, err := downloaded(t, New(Options{}), serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		assert.Equal(t, whole, err == nil, "%d: %v", status, err)
	}
}

func TestCredentialsFollowARedirectOnlyToTheirOwnServer(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.Header) }
	stranger := serve(t, echo)
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/near":
			http.Redirect(w, r, "http://"+r.Host+"/echo", http.StatusFound)
		case "/far":
			http.Redirect(w, r, stranger, http.StatusTemporaryRedirect)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			echo(w, r)
		}
	})
	h := New(Options{})
	send := func(path, body string) (string, error) {
		response, err := h.Send(t.Context(), host.Request{
			URL:    strings.Replace(own, "//", "//me:hunter2@", 1) + path + "?token=hunter2",
			Header: map[string]string{"Private-Token": "hunter2", "Accept": "text/plain"},
			Body:   []byte(body),
		})
		return string(response.Body), err
	}

	seen, err := send("/near", "")
	require.NoError(t, err)
	assert.Equal(t, "map[Accept:[text/plain] Authorization:[Basic bWU6aHVudGVyMg==] Private-Token:[hunter2] User-Agent:[gosalt]]", seen)
	seen, err = send("/far", "")
	require.NoError(t, err)
	assert.Equal(t, "map[Accept:[text/plain] User-Agent:[gosalt]]", seen)
	_, err = send("/far", "password=hunter2")
	assert.ErrorContains(t, err, "redirects the request's body to another server")
	_, err = send("/loop", "")
	assert.ErrorContains(t, err, "redirects more than 10 times")
}

func TestWhatCountsAsTheSameServer(t *testing.T) {
	for pair, same := range map[string]bool{
		"https://a.test https://A.test:443/x": true,
		"http://a.test https://a.test":        true,
		"https://a.test http://a.test":        false,
		"https://a.test https://a.test:8443":  false,
		"https://a.test https://cdn.a.test":   false,
	} {
		from, to, _ := strings.Cut(pair, " ")
		origin, _ := url.Parse(from)
		target, _ := url.Parse(to)
		assert.Equal(t, same, route{origin: origin}.isOrigin(target), pair)
	}
}

func TestRetryAfterIsAwaitedWithinALimit(t *testing.T) {
	opens := time.Now().Add(time.Second)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if pause := r.URL.Query().Get("pause"); pause != "1" || time.Now().Before(opens) {
			w.Header().Set("Retry-After", pause)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	h := New(Options{})
	h.clients.firstPause = time.Millisecond
	_, err := downloaded(t, h, address+"?pause=1")
	require.NoError(t, err)
	for _, pause := range []string{"172800", "99999999999999999999", time.Now().AddDate(0, 0, 2).UTC().Format(http.TimeFormat)} {
		_, err = downloaded(t, h, address+"?pause="+url.QueryEscape(pause))
		assert.ErrorContains(t, err, "the limit is 5m0s", pause)
	}
}

func TestADownloadWithoutAnEndFails(t *testing.T) {
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/announced" {
			w.Header().Set("Content-Length", "2000000")
		}
		for r.Context().Err() == nil {
			if r.URL.Path == "/drip" {
				_, _ = w.Write([]byte("x"))
				time.Sleep(20 * time.Millisecond)
			} else if _, err := w.Write(make([]byte, 4096)); err != nil {
				return
			}
			w.(http.Flusher).Flush()
		}
	})
	h := New(Options{Network: Network{MaxSize: 1 << 20}})
	h.clients.stall = 2 * time.Second
	for path, want := range map[string]string{"/drip": "less than 1 KiB", "/endless": "http_max_body", "/announced": "http_max_body"} {
		_, err := downloaded(t, h, address+path)
		assert.ErrorContains(t, err, want, path)
	}
	assert.EqualValues(t, 3, requests.Load(), "none is tried again")

	_, err := downloaded(t, New(Options{Network: Network{MaxTime: 100 * time.Millisecond}}), address+"/drip")
	assert.ErrorContains(t, err, "http_request_timeout")
}

func TestTheProxyServesAllButTheExempt(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "direct") })
	proxy, _ := url.Parse(serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.Header.Get("Proxy-Authorization"))
	}))
	proxy.User = url.UserPassword("me", "hunter2")
	h := New(Options{Network: Network{Proxy: proxy}})

	text, err := downloaded(t, h, origin)
	require.NoError(t, err)
	assert.Equal(t, "Basic bWU6aHVudGVyMg==", text)
	response, err := h.Query(t.Context(), host.Request{URL: origin, Direct: true})
	require.NoError(t, err)
	assert.Equal(t, "direct", string(response.Body))
	text, err = downloaded(t, New(Options{Network: Network{Proxy: proxy, NoProxy: []string{"127.0.0.1"}}}), origin)
	require.NoError(t, err)
	assert.Equal(t, "direct", text)
}

func TestAnAuthorityIsTrustedOnceItIsInstalled(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	dir := t.TempDir()
	t.Setenv("SSL_CERT_FILE", dir+"/system")
	require.NoError(t, os.WriteFile(dir+"/system", nil, 0o644))
	for _, bundle := range []string{dir + "/setting", dir + "/system"} {
		h := New(Options{Network: Network{CABundle: host.Path(dir + "/setting")}})
		_, err := downloaded(t, h, server.URL)
		require.ErrorContains(t, err, "unknown authority", bundle)
		require.NoError(t, os.WriteFile(bundle, authority, 0o644))
		_, err = downloaded(t, h, server.URL)
		require.NoError(t, err, bundle)
		require.NoError(t, os.Remove(bundle))
	}
}

func TestARunShrinksTheCache(t *testing.T) {
	cache := t.TempDir()
	require.NoError(t, os.MkdirAll(cache+"/downloads", 0o700))
	for name, days := range map[string]int{"new": 0, "crowded-out": 1, "small": 2, "stale": 31} {
		file := cache + "/downloads/" + name
		require.NoError(t, os.WriteFile(file, nil, 0o600))
		if days < 2 {
			require.NoError(t, os.Truncate(file, maxCacheSize/2+1))
		}
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().AddDate(0, 0, -days)))
	}
	h := New(Options{CacheDir: host.Path(cache)})
	release, err := h.Lock(t.Context(), host.Path(cache+"/lock"))
	require.NoError(t, err)
	release()
	kept, err := h.ReadDir(host.Path(cache + "/downloads"))
	require.NoError(t, err)
	require.Len(t, kept, 2)
	assert.Equal(t, []string{"new", "small"}, []string{kept[0].Name, kept[1].Name})
}
