package haproxy

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// everywhere names a server in one backend, or in all that have it.
type everywhere struct {
	Server  name `salt:"name,required" doc:"The server."`
	Backend name `salt:"backend,required" doc:"Its backend, or * for all that have such a server."`
}

// order gives a command, with %s for the server, in each of its backends.
func (a admin) order(ctx context.Context, h host.Host, wanted address, command string) (stats, error) {
	found, err := a.find(ctx, h, wanted)
	if err != nil {
		return nil, err
	}
	for _, r := range found {
		if err := a.tell(ctx, h, fmt.Sprintf(command, r.address())); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// orderAndList also maps those backends to their servers, as they then are.
func (a admin) orderAndList(ctx context.Context, h host.Host, wanted address, command string) (value.Value, error) {
	found, err := a.order(ctx, h, wanted, command)
	if err != nil {
		return nil, err
	}
	all, err := a.stats(ctx, h)
	if err != nil {
		return nil, err
	}
	backends := value.NewDict()
	for _, r := range found {
		backends.With(string(r.proxy), joined(all.servers(r.proxy).lines()))
	}
	return backends, nil
}

type enableCall struct {
	everywhere
	admin
}

func (c enableCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.orderAndList(ctx, h, address(c.everywhere), "enable server %s")
}

type disableCall enableCall

func (c disableCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.orderAndList(ctx, h, address(c.everywhere), "disable server %s")
}

type setStateCall struct {
	everywhere
	State string `salt:"state,required" doc:"ready, drain or maint."`
	admin
}

func (c setStateCall) Validate() error {
	if !slices.Contains([]string{"ready", "drain", "maint"}, c.State) {
		return fmt.Errorf("state must be ready, drain or maint, not %q", c.State)
	}
	return nil
}

func (c setStateCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if _, err := c.order(ctx, h, address(c.everywhere), "set server %s state "+c.State); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type setWeightCall struct {
	address
	Weight string `salt:"weight" default:"0" doc:"0 to 256, or a share of the configured weight, such as 50%."`
	admin
}

func (c setWeightCall) Validate() error {
	if _, err := strconv.ParseUint(strings.TrimSuffix(c.Weight, "%"), 10, 16); err != nil {
		return fmt.Errorf("weight must be a whole number, or a share such as 50%%, not %q", c.Weight)
	}
	return nil
}

func (c setWeightCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if err := c.tell(ctx, h, "set weight "+c.String()+" "+c.Weight); err != nil {
		return nil, err
	}
	return weightCall{c.address, c.admin}.Call(ctx, env, h)
}
