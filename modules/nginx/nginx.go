// Package nginx asks and signals the nginx server.
package nginx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[buildInfoCall]("nginx.build_info", "Tells how the server was built."),
		modules.Define[configTestCall]("nginx.configtest", "Checks the server's configuration."),
		modules.Define[signalCall]("nginx.signal", "Starts, stops or reloads the server."),
		modules.Define[statusCall]("nginx.status", "Returns the counters of the server's stub_status page."),
		modules.Define[versionCall]("nginx.version", "Returns the server's version, such as 1.22.1."),
	})
}

// ask reads what nginx tells of itself, which goes to standard error. A simulated node's answer is empty.
func ask(ctx context.Context, view host.View, option string) (string, error) {
	command := tool.Command("nginx", option)
	command.MergeStderr = true
	said, err := tool.Ask(ctx, view, command)
	if errors.Is(err, tool.ErrGuessed) {
		return "", nil
	}
	return said, err
}

type versionCall struct{}

func (versionCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	said, err := ask(ctx, h, "-v")
	if err != nil {
		return nil, err
	}
	line, _, _ := strings.Cut(said, "\n")
	return value.Str(line[strings.LastIndex(line, "/")+1:]), nil
}

type buildInfoCall struct{}

func (buildInfoCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	said, err := ask(ctx, h, "-V")
	if err != nil {
		return nil, err
	}
	var info, arguments []string
	for line := range strings.Lines(said) {
		if rest, found := strings.CutPrefix(line, "configure arguments:"); found {
			arguments = regexp.MustCompile(`(?:'[^']*'|\S)+`).FindAllString(rest, -1)
		} else {
			info = append(info, strings.TrimSpace(line))
		}
	}
	return value.NewDict().With("info", value.Strings(info)).With("build arguments", value.Strings(arguments)), nil
}

type configTestCall struct{}

func (configTestCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if h.RunMode() == host.Preview {
		return nil, fmt.Errorf("nginx -t creates the logs and directories that the configuration names, so %w", host.ErrDeferred)
	}
	verdict := func(comment, stream, said string, passed bool) value.Value {
		return value.NewDict().
			With("comment", value.Str(comment)).
			With(stream, value.Str(strings.TrimSpace(said))).
			With("result", value.Bool(passed))
	}
	said, err := ask(ctx, h, "-t")
	if failure, ok := errors.AsType[tool.Failure](err); ok {
		return verdict("Syntax Error", "stderr", failure.Stdout, false), nil
	}
	if err != nil {
		return nil, err
	}
	return verdict("Syntax OK", "stdout", said, true), nil
}

type signalCall struct {
	Signal string `salt:"signal,required" doc:"One of start, stop, quit, reload and reopen."`
}

func (s signalCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	command := tool.Command("nginx")
	command.MergeStderr = true
	switch s.Signal {
	case "start":
	case "stop", "quit", "reload", "reopen":
		command.Argv = append(command.Argv, "-s", s.Signal)
	default:
		return nil, fmt.Errorf("unknown signal %s; use start, stop, quit, reload or reopen", s.Signal)
	}
	said, err := tool.Run(ctx, h, command)
	if err != nil {
		return nil, err
	}
	done := fmt.Sprintf("Command: %q completed successfully!", strings.Join(command.Argv, " "))
	return value.Str(cmp.Or(said, done)), nil
}

type statusCall struct {
	URL string `salt:"url" default:"http://127.0.0.1/status" doc:"Where the server has stub_status."`
}

func (s statusCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	response, err := h.Query(ctx, host.Request{URL: s.URL, Direct: true})
	if err != nil {
		return nil, err
	}
	const page = "Active connections: %d server accepts handled requests %d %d %d Reading: %d Writing: %d Waiting: %d"
	var n [7]int64
	words := strings.Join(strings.Fields(string(response.Body)), " ")
	if _, err := fmt.Sscanf(words, page, &n[0], &n[1], &n[2], &n[3], &n[4], &n[5], &n[6]); err != nil {
		return nil, fmt.Errorf("the answer, with status %d, is no stub_status page", response.Status)
	}
	counters := value.NewDict()
	names := []string{"active connections", "accepted", "handled", "requests", "reading", "writing", "waiting"}
	for i, name := range names {
		counters.With(name, value.Int(n[i]))
	}
	return counters, nil
}
