package main

import (
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestExternal runs testdata/external/NAME.txtar: scenarios that start servers on loopback.
// GOSALT_K8S_BIN names a folder with etcd (up to 3.5, which still has API version 2), etcdctl and kube-apiserver.
func TestExternal(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/external",
		Setup: func(env *testscript.Env) error {
			env.Setenv("K8S_BIN", os.Getenv("GOSALT_K8S_BIN"))
			return writeSettings(env)
		},
		RequireExplicitExec: true,
		Condition:           available,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"expand": expand, "status": wantStatus, "ports": ports, "serve-git": serveGit,
		},
	})
}

func available(name string) (bool, error) {
	if name == "k8s" {
		return os.Getenv("GOSALT_K8S_BIN") != "", nil
	}
	return false, fmt.Errorf("unknown condition %s", name)
}

// ports NAME... sets each variable to a free port.
func ports(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		defer listener.Close()
		ts.Setenv(name, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
}

// serveTLS serves at $URL, with a certificate that ca.crt vouches for.
func serveTLS(ts *testscript.TestScript, handler http.HandlerFunc) {
	server := httptest.NewTLSServer(handler)
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
	ts.Setenv("ADDRESS", server.Listener.Addr().String())
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	ts.Check(os.WriteFile(ts.MkAbs("ca.crt"), certificate, 0o644))
}

// serve-git PASSWORD serves the scenario's repositories to those who know the password.
func serveGit(ts *testscript.TestScript, _ bool, words []string) {
	git, err := exec.LookPath("git")
	ts.Check(err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + ts.MkAbs(".")}}
	serveTLS(ts, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != words[0] {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
}
