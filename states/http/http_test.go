package http_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// echo describes each request in JSON. /late is unavailable twice, and /never always.
func echo(late *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/never" || r.URL.Path == "/late" && late.Add(1) <= 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		body, _ := io.ReadAll(r.Body)
		user, _, _ := r.BasicAuth()
		_ = json.NewEncoder(w).Encode(map[string]string{
			"line": fmt.Sprint(r.Method, " ", r.RequestURI), "sent": string(body), "user": user, "mark": r.Header.Get("X-Mark"),
		})
	}
}

// lab is a real server, since TLS and headers are beyond recorded replies. Its files lie in dir.
type lab struct {
	*testing.T
	url, dir string
	late     atomic.Int32
}

func newLab(t *testing.T) *lab {
	l := &lab{T: t, dir: t.TempDir()}
	server := httptest.NewTLSServer(echo(&l.late))
	t.Cleanup(server.Close)
	l.url = server.URL
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	require.NoError(t, os.WriteFile(l.dir+"/ca.crt", authority, 0o644))
	require.NoError(t, os.WriteFile(l.dir+"/headers", []byte("x-mark: 8\n"), 0o644))
	return l
}

// call returns a function's answer, or its error.
func (l *lab) call(settings, line string) string {
	expand := strings.NewReplacer("$URL", l.url, "$DIR", l.dir).Replace
	fsys := afero.NewMemMapFs()
	require.NoError(l, afero.WriteFile(fsys, "gosalt.yml", []byte(expand("root_dir: $DIR\n"+settings)), 0o644))
	opened, err := project.Open(project.Layout{Fs: fsys, Dir: "."})
	require.NoError(l, err)
	words, err := shellwords.Split(expand(line))
	require.NoError(l, err)
	target := opened.Node(l.Context(), "web", opened.ThisMachine(), node.Options{})
	defer target.Close()
	answer, _, err := target.Call(l.Context(), words[0], pyyaml.SplitArguments(words[1:]))
	if err != nil {
		return err.Error()
	}
	return value.Repr(answer)
}

const trusting = "ca_bundle: $DIR/ca.crt"

func TestFunctions(t *testing.T) {
	l := newLab(t)
	for line, want := range map[string]string{
		`http.query $URL/a?b=c method=POST 'params={d: e f}' 'data={g: 1}' 'header_list=["x-mark: 7"]' username=me password=x decode=True`: `'dict': {'line': 'POST /a?b=c&d=e+f', 'mark': '7', 'sent': 'g=1', 'user': 'me'}`,

		`http.query $URL method=PUT data_file=$DIR/headers header_file=$DIR/headers 'auth=[you, x]' decode=True decode_type=yaml`: `'mark': '8', 'sent': 'x-mark: 8\n', 'user': 'you'`,

		`http.query $URL status=True headers=True`:                             `'status': 200, 'headers': {`,
		`http.query $URL data=text 'header_dict={X-Mark: 9}' text=True`:        `"mark":"9","sent":"text"`,
		`http.query $URL decode=True decode_type=xml`:                          "decoding xml is not supported",
		`http.query $URL header_list=x`:                                        "header 1 has no colon",
		`http.query ftp://a.test`:                                              "not an http or https URL",
		`http.wait_for_successful_query $URL/never 0.05 request_interval=0.01`: `'status': 503, 'error': 'HTTP 503: Service Unavailable'`,
		`http.query $URL/never`:                                                `{'body': '{"line":"GET /never"`,
		`http.query $URL 'opts={proxy_host: a}'`:                               "proxy_host is not supported",
		`http.query $URL 'opts={http_request_timeout: 0.000001}'`:              "'error'",
	} {
		assert.Contains(t, l.call(trusting, line), want, line)
	}

	refused := l.call("", "http.query $URL/?token=hunter2 status=True")
	assert.Regexp(t, `'status': 0, 'error': .*unknown authority`, refused)
	assert.NotContains(t, refused, "hunter2")
	assert.Contains(t, l.call("", "http.query $URL ca_bundle=$DIR/ca.crt"), "'body'")
	assert.Contains(t, l.call("", "http.query $URL verify_ssl=False"), "'body'")
	assert.Contains(t, l.call("", "http.query $URL 'opts={ca_bundle: $DIR/ca.crt}'"), "'body'")
	assert.Contains(t, l.call("verify_ssl: false", "http.query $URL"), "'body'")
}

func TestTheProxyOfTheSettings(t *testing.T) {
	l := newLab(t)
	proxy := httptest.NewServer(echo(&l.late))
	defer proxy.Close()
	name, port, _ := strings.Cut(proxy.Listener.Addr().String(), ":")
	settings := fmt.Sprintf("proxy_host: %s\nproxy_port: %s\nproxy_username: me\n", name, port)
	assert.Contains(t, l.call(settings, "http.query "+proxy.URL+"/a"), "GET "+proxy.URL+"/a")
	assert.Contains(t, l.call(settings+"no_proxy: ["+name+"]", "http.query "+proxy.URL+"/a"), "GET /a")
}

func TestStates(t *testing.T) {
	l := newLab(t)
	const wait = "state.single http.wait_for_successful_query $URL/late status=200 request_interval=0.01 text_out=$DIR/saved"
	assert.Contains(t, l.call(trusting, wait+" test=True"), "'result': None")
	require.Zero(t, l.late.Load(), "a preview sends nothing")

	for _, c := range []struct{ arguments, result, comment string }{
		{"$URL/late status=200", "False", "Status 200 was not found. The answer was: HTTP 503"},
		{"$URL/x status=200 match=PUT", "False", `Match text "PUT" was not found. Status 200 was found.`},
		{"$URL/never 'status=[200, 503]' status_type=list", "True", "Status 503 was found."},
		{"$URL/x status=2.. status_type=pcre", "True", `Status pattern "2.." was found.`},
		{`$URL/x 'match=GET /[a-z]"' match_type=pcre`, "True", "was found."},
	} {
		answer := l.call(trusting, "state.single http.query "+c.arguments)
		assert.Contains(t, answer, "'result': "+c.result, c.arguments)
		assert.Contains(t, answer, c.comment, c.arguments)
	}
	for arguments, want := range map[string]string{
		"$URL":                         "is required",
		"$URL match=a match_type=glob": "match_type must be",
		"$URL status=1 status_type=x":  "status_type must be",
		"ftp://a.test status=200":      "not an http or https URL",
	} {
		assert.Contains(t, l.call(trusting, "state.single http.query "+arguments), want, arguments)
	}

	assert.Contains(t, l.call(trusting, wait), "'changes': {}")
	saved, err := os.ReadFile(l.dir + "/saved")
	require.NoError(t, err)
	assert.Contains(t, string(saved), "GET /late")
}
