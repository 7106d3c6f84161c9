package haproxy

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

func (s stats) lines() []string {
	lines := make([]string, len(s))
	for i, r := range s {
		const layout = "Name: %s Status: %s Weight: %d bIn: %d bOut: %d"
		lines[i] = fmt.Sprintf(layout, r.name, r.status, r.weight, r.bytesIn, r.bytesOut)
	}
	return lines
}

func (s stats) byName() *value.Dict {
	servers := value.NewDict()
	for _, r := range s {
		figures := value.NewDict().With("status", value.Str(r.status)).With("weight", value.Int(r.weight))
		servers.With(string(r.name), figures.With("bin", value.Int(r.bytesIn)).With("bout", value.Int(r.bytesOut)))
	}
	return servers
}

func joined(lines []string) value.Value { return value.Str(strings.Join(lines, "\n")) }

type backendCall struct {
	Backend name `salt:"backend,required" doc:"The backend."`
	admin
}

func (c backendCall) servers(ctx context.Context, view host.View) (stats, error) {
	all, err := c.stats(ctx, view)
	if err != nil {
		return nil, err
	}
	if err := all.needBackend(c.Backend); err != nil {
		return nil, err
	}
	return all.servers(c.Backend), nil
}

func (c backendCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	servers, err := c.servers(ctx, h)
	if err != nil {
		return nil, err
	}
	return servers.byName(), nil
}

type serversCall struct {
	backendCall
	AsList bool `salt:"objectify" doc:"Return the lines as a list."`
}

func (c serversCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	servers, err := c.servers(ctx, h)
	if err != nil {
		return nil, err
	}
	if c.AsList {
		return value.Strings(servers.lines()), nil
	}
	return joined(servers.lines()), nil
}

type backendsCall struct {
	Servers bool `salt:"servers" default:"true" doc:"Set to false for the names alone."`
	admin
}

func (c backendsCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all, err := c.stats(ctx, h)
	if err != nil {
		return nil, err
	}
	if !c.Servers {
		return value.Strings(all.proxies(backend)), nil
	}
	backends := value.NewDict()
	for _, proxy := range all.proxies(backend) {
		backends.With(proxy, all.servers(name(proxy)).byName())
	}
	return backends, nil
}

type showBackendsCall struct{ admin }

func (c showBackendsCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all, err := c.stats(ctx, h)
	if err != nil {
		return nil, err
	}
	return joined(all.proxies(backend)), nil
}

type frontendsCall struct{ admin }

func (c frontendsCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all, err := c.stats(ctx, h)
	if err != nil {
		return nil, err
	}
	return value.Strings(all.proxies(frontend)), nil
}

type showFrontendsCall struct{ admin }

func (c showFrontendsCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	all, err := c.stats(ctx, h)
	if err != nil {
		return nil, err
	}
	return joined(all.proxies(frontend)), nil
}

type sessionsCall struct {
	address
	admin
}

func (c sessionsCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	found, err := c.find(ctx, h, c.address)
	if err != nil {
		return nil, err
	}
	return value.Str(strconv.FormatInt(found.sessions(), 10)), nil
}

type weightCall struct {
	address
	admin
}

func (c weightCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	command := "get weight " + c.String()
	answer, err := c.ask(ctx, h, command)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(answer, " (initial ") {
		return nil, refusal(command, answer)
	}
	return value.Str(answer), nil
}
