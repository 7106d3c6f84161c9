package docker

import (
	"context"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules"
)

func execs() []modules.Definition {
	define := func(name, answer, part string) modules.Definition {
		return modules.Definition{
			Name: name, Doc: "Runs a command in a container, and returns " + answer + ".", Subject: modules.Answers,
			New: func() modules.Function { return &execCall{part: part} },
		}
	}
	return []modules.Definition{
		define("docker.retcode", "its status", "retcode"),
		define("docker.run", "all its output", bothStreams),
		define("docker.run_all", "its status and both streams", ""),
		define("docker.run_stderr", "its standard error", "stderr"),
		define("docker.run_stdout", "its standard output", "stdout"),
	}
}

const bothStreams = "output"

type execCall struct {
	container
	Command string `salt:"cmd,required" doc:"The command."`
	Stdin   string `salt:"stdin" doc:"Its input."`
	Shell   bool   `salt:"python_shell" default:"true" doc:"Set to false to split it into words, for a container without sh."`

	_ args.Inert       `salt:"exec_driver|output_loglevel|use_vt|ignore_retcode"`
	_ args.Unsupported `salt:"keep_env"`

	part string
}

func (c execCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	words := []string{"sh", "-c", c.Command}
	if !c.Shell {
		var err error
		if words, err = shellwords.Split(c.Command); err != nil {
			return nil, err
		}
	}
	command := client(append([]string{"exec", "--interactive", string(c.Name)}, words...)...)
	command.Stdin = c.Stdin
	command.MergeStderr = c.part == bothStreams
	command.Authored = true
	result, err := h.Run(ctx, command)
	if err != nil {
		return nil, err
	}
	all := value.NewDict().
		With("pid", value.Int(result.PID)).
		With("retcode", value.Int(result.Status)).
		With("stdout", value.Str(strings.TrimRight(result.Stdout, "\n"))).
		With("stderr", value.Str(strings.TrimRight(result.Stderr, "\n")))
	if c.part == bothStreams {
		return all.Field("stdout"), nil
	}
	return at(all, c.part), nil
}
