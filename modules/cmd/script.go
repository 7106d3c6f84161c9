package cmd

import (
	"cmp"
	"context"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules/cp"
)

// Script is a program that has been fetched.
type Script struct {
	content   host.Content
	extension string
}

// FetchScript fetches a script and, if templating names an engine, renders it.
func FetchScript(ctx context.Context, env *minion.Env, source string, templating cp.Templating) (Script, error) {
	file, err := cp.Locate(env, source)
	if err != nil {
		return Script{}, err
	}
	content, err := templating.Render(ctx, file, nil)
	return Script{content: content, extension: path.Ext(file.Base())}, err
}

// Run runs the script from a shell, which also reads its arguments.
func (s Script) Run(ctx context.Context, h host.Host, options Options, arguments string) (Outcome, error) {
	return s.run(ctx, h, options, arguments, new(true))
}

func (s Script) run(ctx context.Context, h host.Host, options Options, arguments string, useShell *bool) (Outcome, error) {
	return options.execFile(ctx, h, s.content, s.extension, func(path host.Path) ([]string, error) {
		return options.words(h, strings.TrimSpace(shellwords.Quote(string(path))+" "+arguments), useShell)
	})
}

// Arguments are those of a script, as a shell reads them. The items of a list reach the script as they are.
type Arguments string

func (a *Arguments) DecodeArg(given value.Value) error {
	if _, isList := given.(*value.List); !isList {
		return args.Decode((*string)(a), given)
	}
	var words []string
	if err := args.Decode(&words, given); err != nil {
		return err
	}
	for i, word := range words {
		words[i] = shellwords.Quote(word)
	}
	*a = Arguments(strings.Join(words, " "))
	return nil
}

type script struct {
	Source string    `salt:"source,required" doc:"The script's salt://, http:// or https:// URL, or its path."`
	Args   Arguments `salt:"args" doc:"Its arguments: a list, or text that is quoted as for a shell."`
	Options
	cp.Templating
	PythonShell *bool  `salt:"python_shell" doc:"Let a shell read args, as gosalt call does by default; otherwise they are split into words."`
	Saltenv     string `salt:"saltenv" doc:"The environment of a salt:// source."`

	_ args.Unsupported `salt:"pillar|pillarenv"`
}

func (s script) start(ctx context.Context, env *minion.Env, h host.Host) (Outcome, error) {
	fetched, err := FetchScript(ctx, env.In(s.Saltenv), s.Source, s.Templating)
	if err != nil {
		return Outcome{}, err
	}
	s.Runas = cmp.Or(s.Runas, env.Runas)
	outcome, err := fetched.run(ctx, h, s.Options, string(s.Args), s.PythonShell)
	s.remember(env, outcome)
	return outcome, err
}

func (s script) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	outcome, err := s.start(ctx, env, h)
	return outcome.Dict(), err
}

type scriptRetcode struct{ script }

func (s scriptRetcode) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if s.Engine == "" {
		s.Engine = "jinja"
	}
	outcome, err := s.start(ctx, env, h)
	return value.Int(outcome.Retcode), err
}
