// Package cmd holds the states that run commands and scripts.
package cmd

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Run]("cmd.run", "Runs a command line at every run, unless a guard or requisite stops it."),
		states.Define[Wait]("cmd.wait", "Runs a command line only when a watched state changes."),
		states.Define[Wait]("cmd.watch", "Another name for cmd.wait."),
		states.Define[Script]("cmd.script", "Fetches a script and runs it at every run, unless a guard or requisite stops it."),
		states.Define[WaitScript]("cmd.wait_script", "Fetches a script and runs it only when a watched state changes."),
	}
}

// Execution is what commands and scripts share.
type Execution struct {
	cmd.Options
	Stateful       Stateful `salt:"stateful" doc:"Let the command say whether it changed anything, as JSON or as changed=yes on its last line."`
	IgnoreTimeout  bool     `salt:"ignore_timeout" doc:"Count a timeout as success."`
	RedirectStderr bool     `salt:"redirect_stderr" doc:"Put standard error into stdout."`
}

// starter runs a state's command, which name stands for.
type starter func(ctx context.Context, h host.Host, options cmd.Options) (cmd.Outcome, error)

// plan takes the command's name, and the quote that its comments put around it.
func (e Execution) plan(env *states.Env, name, quote string, start starter) (states.Plan, error) {
	quotedName := quote + name + quote
	if err := e.Check(env.View()); err != nil {
		return states.Plan{}, err
	}
	preview := states.Report{Comment: fmt.Sprintf("Command %s would have been executed", quotedName), Changes: step.Change("cmd", name)}
	if e.Stateful.TestName != "" {
		preview.Warnings = []string{"The test_name of a stateful command is not run, so the command always shows as pending."}
	}
	return states.Plan{
		Preview: preview,
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			options := e.Options
			options.HideOutput = e.HideOutput && !e.Stateful.On // the verdict is in the output
			options.MergeStderr = e.RedirectStderr
			options.Tail = e.follow(ctx, env)
			outcome, err := start(ctx, h, options)
			options.Tail.Close()
			if err != nil {
				return states.Report{}, err
			}
			return e.report(outcome, fmt.Sprintf("Command %s run", quotedName))
		},
	}, nil
}

// follow returns nil for output that the author wants hidden, or kept out of Salt's log.
func (e Execution) follow(ctx context.Context, env *states.Env) *cmd.Tail {
	isSet := func(name string) bool { return value.Truth(value.OrNone(env.Arguments.Field(name))) }
	if e.HideOutput || isSet("no_log") || isSet("quiet") || env.Arguments.Field("output_loglevel") == value.Str("quiet") {
		return nil
	}
	return cmd.Follow(ctx, env.Env, env.ID)
}

func (e Execution) report(outcome cmd.Outcome, comment string) (states.Report, error) {
	if outcome.TimedOut && e.IgnoreTimeout {
		outcome.Retcode = 0
	}
	if e.Stateful.On && !outcome.TimedOut {
		return statefulReport(outcome, comment, e.HideOutput)
	}
	if e.HideOutput {
		outcome.Hide()
	}
	return concluded(states.Report{Comment: comment, Changes: outcome.Dict()}, outcome)
}

// concluded fails the state, saying how the command ended, unless it succeeded.
func concluded(report states.Report, outcome cmd.Outcome) (states.Report, error) {
	report.Terse = outcome.Retcode != 0
	switch {
	case outcome.Retcode == 0:
		return report, nil
	case outcome.TimedOut:
		return report, host.ErrTimeout
	case outcome.Retcode < 0:
		return report, fmt.Errorf("the command was ended by signal %d", -outcome.Retcode)
	}
	return report, fmt.Errorf("the command exited with status %d", outcome.Retcode)
}

func (Execution) Reaction() states.Reaction { return states.Runs }

func (e Execution) Interpreter() string { return e.Shell.Shell }

func (e Execution) Repeats() bool { return !e.Stateful.On }
