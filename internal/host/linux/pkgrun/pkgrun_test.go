package pkgrun

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/host"
	"gosalt/internal/host/retry"
)

// failing is a machine whose command fails a number of times.
type failing struct {
	Machine
	times     int
	complaint string
	waited    time.Duration
}

func (f *failing) Run(context.Context, host.Command) (host.Result, error) {
	f.times--
	if f.times >= 0 {
		return host.Result{Status: 100, Stderr: f.complaint}, nil
	}
	return host.Result{}, nil
}

func (f *failing) Wait(_ context.Context, pause time.Duration) error {
	f.waited += pause
	return nil
}

func TestDo(t *testing.T) {
	for _, test := range []struct {
		complaint string
		times     int
		waited    time.Duration
		fault     string
	}{
		{"locked", 25, 25 * time.Second, ""},
		{"locked", 1e6, retry.BusyLimit, "gave up waiting for the lock"},
		{"timeout", 2, 3 * time.Second, ""},
		{"timeout", 1e6, 7 * time.Second, "status 100:\ntimeout"},
		{"name: a\npassword: b\nproxy_password: c\ntype: d", 1, 0, "name: a\ntype: d"},
	} {
		machine := &failing{times: test.times, complaint: test.complaint}
		_, err := Runner{machine, []string{"locked"}, []string{"timeout"}}.Do(t.Context(), host.Command{Argv: []string{"tool"}})
		assert.Equal(t, test.waited, machine.waited, test)
		if test.fault == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, test.fault)
		}
	}
}
