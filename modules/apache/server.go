package apache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func serverFunctions() []modules.Definition {
	return modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[modulesCall]("apache.modules", "Lists the static and the shared modules that the server loads."),
		modules.Define[signalCall]("apache.signal", "Starts, stops, restarts or checks the server."),
		modules.Define[versionCall]("apache.version", "Returns the server's version, such as Apache/2.4.62 (Debian)."),
	})
}

// ask has an empty answer on a simulated node.
func ask(ctx context.Context, env *minion.Env, option string) (string, error) {
	said, err := tool.Ask(ctx, env.View(), tool.Command("apachectl", option))
	if errors.Is(err, tool.ErrGuessed) {
		return "", nil
	}
	return said, err
}

type versionCall struct{}

func (versionCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	said, err := ask(ctx, env, "-v")
	if err != nil {
		return nil, err
	}
	line, _, _ := strings.Cut(said, "\n")
	_, version, _ := strings.Cut(line, ": ")
	return value.Str(version), nil
}

type modulesCall struct{}

func (modulesCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	said, err := ask(ctx, env, "-M")
	if err != nil {
		return nil, err
	}
	byKind := map[string][]string{}
	for line := range strings.Lines(said) {
		name, kind, _ := strings.Cut(strings.TrimSpace(line), " ")
		byKind[kind] = append(byKind[kind], name)
	}
	return value.NewDict().
		With("static", value.Strings(byKind["(static)"])).
		With("shared", value.Strings(byKind["(shared)"])), nil
}

type signalCall struct {
	Signal string `salt:"signal,required" doc:"One of start, stop, restart, graceful, graceful-stop, configtest, status and fullstatus."`
}

func (s signalCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	var run func(context.Context, host.Command) (host.Result, error)
	var command host.Command
	switch s.Signal {
	case "configtest", "status", "fullstatus":
		run = h.Probe
		command = tool.Command("apachectl", s.Signal)
	case "start", "stop", "restart", "graceful", "graceful-stop":
		run = h.Run
		command = tool.Command("apachectl", "-k", s.Signal)
	default:
		return nil, fmt.Errorf("unknown signal %s; use start, stop, restart, graceful or configtest", s.Signal)
	}
	result, err := run(ctx, command)
	if err != nil {
		return nil, err
	}
	if result.Status != 0 {
		return nil, tool.Failure{Program: command.Argv[0], Result: result}
	}
	done := fmt.Sprintf("Command: %q completed successfully!", strings.Join(command.Argv, " "))
	return value.Str(strings.TrimSpace(cmp.Or(result.Stderr, result.Stdout, done))), nil
}
