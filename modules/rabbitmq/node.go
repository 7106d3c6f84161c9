package rabbitmq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/connection"
)

// Node is this machine's broker.
type Node struct {
	Runas string `salt:"runas" doc:"The account that runs RabbitMQ's tools."`
}

// ctl is the command for a task, whose operands may start with a dash.
func (n Node) ctl(view host.View, task []string, operands ...string) host.Command {
	command := tool.Command(slices.Concat([]string{"rabbitmqctl", "-q"}, task)...)
	if len(operands) > 0 {
		command.Argv = slices.Concat(command.Argv, []string{"--"}, operands)
	}
	command.User = n.Runas
	// For root, the packages' wrapper becomes that account through a shell, which would expand a pattern's $ and \.
	if _, err := view.Lstat("/usr/lib/rabbitmq/bin/rabbitmqctl"); err == nil && (n.Runas == "" || n.Runas == "root") {
		command.User = "rabbitmq"
	}
	command.Dir = "/"
	command.Env = []string{"LC_ALL=C.UTF-8"}
	return command
}

func explain(view host.View, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return connection.NoClient(view, "", err)
	case tool.Said(err, "requires the 'rabbit' app to be running"):
		return connection.Down(view, err)
	case tool.Said(err, "unable to perform an operation on node"):
		// Forty lines of advice follow.
		failure, _ := errors.AsType[tool.Failure](err)
		failure.Stderr, _, _ = strings.Cut(failure.Stderr, ". Please see")
		return connection.Down(view, fmt.Errorf("%w; is it running, with the same Erlang cookie?", failure))
	}
	return err
}

func ask(ctx context.Context, view host.View, command host.Command) (string, error) {
	answer, err := tool.Ask(ctx, view, command)
	if err != nil {
		return "", explain(view, err)
	}
	return answer, nil
}

// run stops at the first command that fails.
func run(ctx context.Context, h host.Host, commands ...host.Command) error {
	for _, command := range commands {
		if _, err := tool.Run(ctx, h, command); err != nil {
			return explain(h, err)
		}
	}
	return nil
}

// look returns the JSON that a task answers with, and keeps it until something changes, since each call starts an
// Erlang machine.
func look[T any](ctx context.Context, env *minion.Env, n Node, task ...string) (T, error) {
	return minion.LookAt(env, n.Runas, func(view host.View) (T, error) {
		var decoded T
		answer, err := ask(ctx, view, n.ctl(view, task))
		if err != nil {
			return decoded, err
		}
		if err := json.Unmarshal([]byte(answer), &decoded); err != nil {
			return decoded, fmt.Errorf("rabbitmqctl did not answer in JSON: %w", err)
		}
		return decoded, nil
	})
}

// definitions are all that the broker holds, apart from messages.
type definitions struct {
	Vhosts []struct{ Name string }
	Users  []struct {
		Name string
		Hash string `json:"password_hash"`
		Tags Tags
	}
	Permissions []struct {
		User, Vhost string
		Permission
	}
	Policies []struct {
		Vhost, Name, Pattern string
		ApplyTo              string `json:"apply-to"`
		Definition           json.RawMessage
		Priority             int
	}
}

func (n Node) definitions(ctx context.Context, env *minion.Env) (definitions, error) {
	return look[definitions](ctx, env, n, exporting()...)
}

func exporting() []string { return []string{"export_definitions", "-", "--format", "json"} }
