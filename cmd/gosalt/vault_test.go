package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// startVault is "vault-server", which starts a real one in memory, on loopback. It sets $VAULT_ADDR, and
// $VAULT_TOKEN to the root token.
func startVault(ts *testscript.TestScript, _ bool, _ []string) {
	const rootToken = "root-of-this-test"
	free, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	address := free.Addr().String()
	ts.Check(free.Close())
	var log bytes.Buffer
	server := exec.Command("vault", "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+rootToken, "-dev-listen-address="+address)
	server.Env = []string{"HOME=" + ts.Getenv("WORK"), "VAULT_ADDR=http://" + address}
	server.Stdout = &log
	server.Stderr = &log
	ts.Check(server.Start())
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	ts.Defer(func() { _ = server.Process.Kill() })
	ts.Setenv("VAULT_ADDR", "http://"+address)
	ts.Setenv("VAULT_TOKEN", rootToken)
	for deadline := time.Now().Add(2 * time.Minute); askVault(ts, "secret/config", rootToken) != http.StatusOK; {
		select {
		case err := <-ended:
			ts.Fatalf("vault has ended: %v\n%s", err, &log)
		case <-time.After(50 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			ts.Fatalf("vault does not answer")
		}
	}
}

// awaitExpiry is "vault-expiry TOKEN", which returns once Vault refuses the token.
func awaitExpiry(ts *testscript.TestScript, _ bool, words []string) {
	for deadline := time.Now().Add(time.Minute); askVault(ts, "auth/token/lookup-self", words[0]) != http.StatusForbidden; {
		if time.Now().After(deadline) {
			ts.Fatalf("the token does not expire")
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// askVault returns the status of the answer, or 0.
func askVault(ts *testscript.TestScript, path, token string) int {
	request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("%s/v1/%s", ts.Getenv("VAULT_ADDR"), path), nil)
	ts.Check(err)
	request.Header.Set("X-Vault-Token", token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
