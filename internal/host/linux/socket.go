package linux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"gosalt/internal/host"
)

// socketTimeout bounds a whole exchange, since a stopped server still takes connections.
const socketTimeout = 30 * time.Second

func (h *Host) AskSocket(ctx context.Context, socket host.Path, request string) (string, error) {
	resolved, err := h.Resolve(socket)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, socketTimeout, fmt.Errorf("no answer within %s", socketTimeout))
	defer cancel()
	answer, err := converse(ctx, resolved, request)
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err // without the path once more
	}
	if err != nil {
		return "", fmt.Errorf("cannot reach %s: %w", socket, cmp.Or(context.Cause(ctx), err))
	}
	return answer, nil
}

func (h *Host) TellSocket(ctx context.Context, socket host.Path, request string) (string, error) {
	defer h.probes.Add(1) // what was known of the server is now out of date
	return h.AskSocket(ctx, socket, request)
}

func converse(ctx context.Context, socket host.Path, request string) (string, error) {
	connection, err := new(net.Dialer).DialContext(ctx, "unix", string(socket))
	if err != nil {
		return "", err
	}
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { connection.Close() })()
	if _, err := io.WriteString(connection, request); err != nil {
		return "", err
	}
	answer, err := io.ReadAll(io.LimitReader(connection, maxOutput+1))
	if len(answer) > maxOutput {
		return "", fmt.Errorf("the answer is longer than %d MiB", maxOutput>>20)
	}
	return string(answer), err
}
