package nodetest

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"

	"github.com/stretchr/testify/require"
)

// Serve serves a folder of the host until the end of the test, and returns its URL as nodes see it.
func (l *Lab) Serve(folder string) string {
	l.t.Helper()
	return l.ServeHandler(http.FileServer(http.Dir(folder)))
}

// ServeHandler is Serve for a server of the test's own making.
func (l *Lab) ServeHandler(handler http.Handler) string {
	l.t.Helper()
	// The hub's shell holds the namespace open for as long as its input is.
	holder := l.command("hub", "sh", "-c", "echo; read line")
	input, err := holder.StdinPipe()
	require.NoError(l.t, err)
	output, err := holder.StdoutPipe()
	require.NoError(l.t, err)
	require.NoError(l.t, holder.Start())
	defer func() { _, _ = input.Close(), holder.Wait() }()
	_, err = output.Read(make([]byte, 1))
	require.NoError(l.t, err)

	listener, err := listenIn(fmt.Sprintf("/proc/%d/ns/net", holder.Process.Pid))
	require.NoError(l.t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	l.t.Cleanup(server.Close)
	return fmt.Sprintf("http://hub:%d", listener.Addr().(*net.TCPAddr).Port)
}

// listenIn opens a socket in a network namespace. The socket stays there, whichever thread uses it.
func listenIn(namespace string) (listener net.Listener, err error) {
	file, err := os.Open(namespace)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked, so that the thread ends with this goroutine
		err = enterNetwork(file)
		if err == nil {
			listener, err = net.Listen("tcp4", ":0")
		}
	}()
	<-done
	return listener, err
}
