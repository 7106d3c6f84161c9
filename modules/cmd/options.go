package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Options are the arguments that every function and state of the family takes.
type Options struct {
	Shell
	Stdin            string   `salt:"stdin" doc:"Text for standard input, in which \\n stands for a line break."`
	StdinRawNewlines bool     `salt:"stdin_raw_newlines" doc:"Leave \\n in stdin as it is."`
	CleanEnv         bool     `salt:"clean_env" doc:"Start from an empty environment."`
	ResetLocale      *bool    `salt:"reset_system_locale" doc:"Unless false, run in the C locale."`
	Rstrip           *bool    `salt:"rstrip" doc:"Unless false, drop white space from the end of the output."`
	HideOutput       bool     `salt:"hide_output" doc:"Leave the output out of the result."`
	Background       bool     `salt:"bg" doc:"Start the command without waiting for it."`
	SuccessStdout    Keywords `salt:"success_stdout" doc:"Texts that mean success when standard output holds one."`
	SuccessStderr    Keywords `salt:"success_stderr" doc:"Texts that mean success when standard error holds one."`
	IgnoreRetcode    bool     `salt:"ignore_retcode" doc:"Keep a failure from setting the exit status of gosalt call."`

	_ args.Unsupported `salt:"output_encoding"`
	_ args.Inert       `salt:"output_loglevel|quiet|log_callback|use_vt|password|encoded_cmd|windows_codepage"`

	// MergeStderr puts standard error into Stdout.
	MergeStderr bool
	// Tail, if set, gets the output as it comes.
	Tail *Tail
	// stored marks a program that lies in a file of gosalt's, which a preview does not write.
	stored bool
}

// Keywords is a list of texts, which may be written as one with commas.
type Keywords []string

func (k *Keywords) DecodeArg(given value.Value) error {
	text, ok := given.(value.Str)
	if !ok {
		return args.Decode((*[]string)(k), given)
	}
	for word := range strings.SplitSeq(string(text), ",") {
		*k = append(*k, strings.TrimSpace(word))
	}
	return nil
}

func (k Keywords) foundIn(output string) bool {
	return slices.ContainsFunc(k, func(word string) bool { return word != "" && strings.Contains(output, word) })
}

// Retcodes is a list of exit statuses, which may be written as one text with commas.
type Retcodes []int

func (r *Retcodes) DecodeArg(given value.Value) error {
	var words Keywords
	if err := words.DecodeArg(given); err != nil {
		return err
	}
	return args.Decode((*[]int)(r), value.Strings(words))
}

// Outcome is what a command did, in Salt's terms.
type Outcome struct {
	PID, Retcode   int
	Stdout, Stderr string
	// Running marks a command in the background, which has no Retcode yet.
	Running, TimedOut bool
}

// Hide drops the output.
func (o *Outcome) Hide() {
	o.Stdout = ""
	o.Stderr = ""
}

// Dict returns the result of cmd.run_all.
func (o Outcome) Dict() *value.Dict {
	var retcode value.Value = value.Int(o.Retcode)
	if o.Running {
		retcode = value.None
	}
	return value.NewDict().With("pid", value.Int(o.PID)).With("retcode", retcode).
		With("stdout", value.Str(o.Stdout)).With("stderr", value.Str(o.Stderr))
}

// Run gives line to the shell.
func (o Options) Run(ctx context.Context, h host.Host, line string) (Outcome, error) {
	return o.Exec(ctx, h, o.shellArgv(h, line))
}

// Exec starts a program without a shell.
func (o Options) Exec(ctx context.Context, h host.Host, argv []string) (Outcome, error) {
	if len(argv) == 0 {
		return Outcome{}, errors.New("the command is empty")
	}
	command, err := o.command(ctx, h, argv)
	if err != nil {
		return Outcome{}, err
	}
	result, err := h.Run(ctx, command)
	if err != nil && !errors.Is(err, host.ErrTimeout) {
		return Outcome{}, err
	}
	return o.outcome(result, err != nil), nil
}

func (o Options) command(ctx context.Context, view host.View, argv []string) (host.Command, error) {
	command, err := o.program(view, argv)
	if err != nil {
		return command, err
	}
	// A job in the background answers nothing, so it is no question.
	command.Authored = !o.Background && (!o.stored || view.RunMode() != host.Preview)
	var inherited, defaults []string
	if !o.CleanEnv {
		inherited = view.Environ()
	}
	if o.ResetLocale == nil || *o.ResetLocale {
		defaults = cLocale()
	}
	if o.Runas != "" {
		defaults = append(defaults, o.loginEnvironment(ctx, view, command)...)
	}
	command.Env = o.environment(inherited, defaults)
	command.CleanEnv = o.CleanEnv
	command.Background = o.Background
	command.MergeStderr = o.MergeStderr
	command.Stdout, command.Stderr = o.Tail.writers()
	command.Stdin = o.Stdin
	if !o.StdinRawNewlines {
		command.Stdin = strings.ReplaceAll(o.Stdin, `\n`, "\n")
	}
	return command, nil
}

func (o Options) outcome(result host.Result, timedOut bool) Outcome {
	outcome := Outcome{
		PID: result.PID, Retcode: result.Status, Stdout: o.text(result.Stdout), Stderr: o.text(result.Stderr),
		Running: o.Background, TimedOut: timedOut,
	}
	switch {
	case timedOut:
		outcome.Retcode = 1
		outcome.Stdout = strings.TrimLeft(fmt.Sprintf("%s\nTimed out after %g seconds", outcome.Stdout, o.Timeout.Seconds()), "\n")
	case o.Succeeded(result.Status), o.SuccessStdout.foundIn(outcome.Stdout), o.SuccessStderr.foundIn(outcome.Stderr):
		outcome.Retcode = 0
	}
	if o.HideOutput {
		outcome.Hide()
	}
	return outcome
}

func (o Options) text(output string) string {
	if o.Rstrip == nil || *o.Rstrip {
		output = strings.TrimRightFunc(output, unicode.IsSpace)
	}
	return strings.ToValidUTF8(output, "\uFFFD")
}
