package retry

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPauses(t *testing.T) {
	const second = time.Second
	for _, c := range []struct {
		failure error
		total   time.Duration
		message string
	}{
		{io.EOF, 0, "EOF"},
		{Passing{Err: io.EOF}, 7 * second, "EOF"},
		{Passing{Err: io.EOF, After: 3 * second}, 10 * second, "EOF"},
		{Passing{Err: io.EOF, After: time.Hour}, 0, "EOF; the server asks for a pause of 1h0m0s, and the limit is 5m0s"},
		{Busy{io.EOF}, BusyLimit, "gave up waiting for the lock after 10m0s: EOF"},
	} {
		var total time.Duration
		wait := func(_ context.Context, pause time.Duration) error {
			total += pause
			return nil
		}
		err := Policy{First: second, Wait: wait}.Do(t.Context(), func() error { return c.failure })
		assert.ErrorIs(t, err, io.EOF)
		assert.EqualError(t, err, c.message)
		assert.Equal(t, c.total, total, c.failure)
	}
}
