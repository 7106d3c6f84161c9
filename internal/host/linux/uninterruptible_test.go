package linux

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func TestAnUninterruptibleCommandEndsButDoesNotStartLate(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	machine := New(Options{})
	command := host.Command{Argv: []string{"sh", "-c", "sleep 0.6; test -f /dev/stdout && echo out; echo err >&2; exit 3"}, Uninterruptible: true}
	result, err := machine.Probe(ctx, command)
	require.NoError(t, err)
	assert.Equal(t, host.Result{PID: result.PID, Status: 3, Stdout: "out\n", Stderr: "err\n"}, result)

	_, err = machine.Probe(ctx, command)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
