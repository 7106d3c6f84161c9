package linux

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func TestSocket(t *testing.T) {
	machine := New(Options{})
	socket := host.Path(t.TempDir()).Join("s")
	_, err := machine.AskSocket(t.Context(), socket, "anyone?\n")
	require.ErrorIs(t, err, fs.ErrNotExist)

	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", string(socket))
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		connection, err := listener.Accept()
		if !assert.NoError(t, err) {
			return
		}
		defer connection.Close()
		line, _ := bufio.NewReader(connection).ReadString('\n')
		_, _ = io.WriteString(connection, "heard "+line)
	}()
	before := machine.Generation()
	answer, err := machine.TellSocket(t.Context(), socket, "stop\n")
	require.NoError(t, err)
	assert.Equal(t, "heard stop\n", answer)
	assert.Greater(t, machine.Generation(), before)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = machine.AskSocket(ctx, socket, "still there?\n")
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
