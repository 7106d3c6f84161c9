package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// DefaultToShell returns the arguments for a function that was typed on a command line, where
// every function of this family that takes python_shell uses a shell unless told not to.
func DefaultToShell(function string, given value.Args) value.Args {
	takesShell := strings.HasPrefix(function, "cmd.run") || strings.HasPrefix(function, "cmd.script") || function == "cmd.retcode"
	if takesShell && given.Keywords.Field("python_shell") == nil {
		given.Keywords = cmp.Or(given.Keywords, value.NewDict()).Copy().With("python_shell", value.Bool(true))
	}
	return given
}

// invocation is the arguments of the functions that run one command.
type invocation struct {
	Cmd value.Value `salt:"cmd,required" doc:"The command line, or a list of the program and its arguments."`
	Options
	PythonShell *bool  `salt:"python_shell" doc:"Use a shell. True by default for cmd.run, cmd.shell and gosalt call; otherwise the line is split into words."`
	Template    string `salt:"template" doc:"The engine that renders the command line first, such as jinja."`
	Saltenv     string `salt:"saltenv" doc:"The environment that the template imports from."`
}

func (i invocation) start(ctx context.Context, env *minion.Env, h host.Host) (Outcome, error) {
	argv, err := i.argv(ctx, env)
	if err != nil {
		return Outcome{}, err
	}
	i.Runas = cmp.Or(i.Runas, env.Runas)
	outcome, err := i.Exec(ctx, h, argv)
	i.remember(env, outcome)
	return outcome, err
}

func (o Options) remember(env *minion.Env, outcome Outcome) {
	if o.IgnoreRetcode {
		outcome.Retcode = 0
	}
	*minion.Remember[minion.Retcode](env) = minion.Retcode(outcome.Retcode)
}

func (i invocation) argv(ctx context.Context, env *minion.Env) ([]string, error) {
	line, err := args.Text(i.Cmd)
	if err != nil {
		var words []string
		err = args.Decode(&words, i.Cmd)
		return words, err
	}
	if line, err = RenderLine(ctx, env.In(i.Saltenv), i.Template, line); err != nil {
		return nil, err
	}
	return i.words(env.View(), line, i.PythonShell)
}

func (s Shell) words(view host.View, line string, useShell *bool) ([]string, error) {
	if useShell != nil && *useShell {
		return s.shellArgv(view, line), nil
	}
	return shellwords.Split(line)
}

// RenderLine renders a command line, if an engine is named.
func RenderLine(ctx context.Context, env *minion.Env, engine, line string) (string, error) {
	if engine == "" {
		return line, nil
	}
	rendered, err := env.Renderer.Text(ctx, env, minion.Template{Source: &diag.Source{Name: "the command", Text: line}, Pipeline: engine})
	if err != nil {
		return "", err
	}
	return rendered.Text, nil
}

type runFunction struct {
	invocation
	RaiseErr       bool `salt:"raise_err" doc:"Fail if the command does."`
	RedirectStderr bool `salt:"redirect_stderr" default:"true" doc:"Return standard error too."`
}

func (r runFunction) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	r.PythonShell = cmp.Or(r.PythonShell, new(true))
	r.MergeStderr = r.RedirectStderr
	outcome, err := r.start(ctx, env, h)
	if err == nil && r.RaiseErr && !r.IgnoreRetcode && outcome.Retcode != 0 {
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("the command exited with status %d: %s", outcome.Retcode, outcome.Stdout), ": "))
	}
	return value.Str(outcome.Stdout), err
}

type runAll struct {
	invocation
	RedirectStderr bool `salt:"redirect_stderr" doc:"Put standard error into stdout."`
}

func (r runAll) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	r.MergeStderr = r.RedirectStderr
	outcome, err := r.start(ctx, env, h)
	return outcome.Dict(), err
}

type runStdout struct{ invocation }

func (r runStdout) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	outcome, err := r.start(ctx, env, h)
	return value.Str(outcome.Stdout), err
}

type runStderr struct{ invocation }

func (r runStderr) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	outcome, err := r.start(ctx, env, h)
	return value.Str(outcome.Stderr), err
}

type retcode struct{ invocation }

func (r retcode) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	r.MergeStderr = true
	outcome, err := r.start(ctx, env, h)
	return value.Int(outcome.Retcode), err
}

type runBackground struct{ invocation }

func (r runBackground) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	r.Background = true
	outcome, err := r.start(ctx, env, h)
	return value.NewDict().With("pid", value.Int(outcome.PID)), err
}
