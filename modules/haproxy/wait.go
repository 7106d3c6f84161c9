package haproxy

import (
	"context"
	"fmt"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

const pollInterval = 200 * time.Millisecond

type patience struct {
	Timeout time.Duration `salt:"timeout" default:"300" doc:"How many seconds to wait."`
	admin
}

// await returns the server's rows that are still pending when the time is up.
func (p patience) await(ctx context.Context, h host.Host, wanted address, pending func(row) bool) (stats, error) {
	for left := p.Timeout; ; left -= pollInterval {
		found, err := p.find(ctx, h, wanted)
		if err != nil {
			return nil, err
		}
		found = found.where(pending)
		if len(found) > 0 && !h.RunMode().IsReal() {
			return nil, host.ErrDeferred
		}
		if len(found) == 0 || left <= 0 {
			return found, nil
		}
		if err := h.Wait(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

type waitCall struct {
	Backend name   `salt:"backend,required" doc:"The backend, or * for all that have such a server."`
	Server  name   `salt:"server,required" doc:"The server."`
	Status  string `salt:"value" default:"up" doc:"The status, in any case: up, down, drain, maint or no check."`
	patience
}

func (c waitCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	differs := func(r row) bool { return !strings.EqualFold(r.status, c.Status) }
	late, err := c.await(ctx, h, address{Server: c.Server, Backend: c.Backend}, differs)
	if err != nil {
		return nil, err
	}
	for _, r := range late {
		env.Log.Warn(fmt.Sprintf("after %s the status of %s is %s, not %s", c.Timeout, r.address(), r.status, c.Status))
	}
	return value.Bool(len(late) == 0), nil
}

type drainCall struct {
	everywhere
	patience
}

// Maintenance also turns away sticky clients, but cuts sessions off where the server has on-marked-down.
// So it comes last, and one more wait covers a sticky client that came in between.
func (c drainCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	wanted := address(c.everywhere)
	found, err := c.find(ctx, h, wanted)
	if err != nil {
		return nil, err
	}
	states := []string{"drain", "maint"}
	if len(found.where(func(r row) bool { return r.status != "MAINT" })) == 0 {
		states = states[1:] // draining would open it to sticky clients again
	}
	for _, state := range states {
		if _, err := c.order(ctx, h, wanted, "set server %s state "+state); err != nil {
			return nil, err
		}
		busy, err := c.await(ctx, h, wanted, func(r row) bool { return r.sessions+r.queued > 0 })
		if err != nil {
			return nil, err
		}
		if len(busy) > 0 {
			const message = "%s still has sessions after %s (%d); it stays in the state %s until set_state says ready"
			return nil, fmt.Errorf(message, wanted, c.Timeout, busy.sessions(), state)
		}
	}
	return value.Bool(true), nil
}
