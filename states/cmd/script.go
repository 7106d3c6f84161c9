package cmd

import (
	"cmp"
	"context"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/cmd"
	"gosalt/modules/cp"
	"gosalt/states"
)

type Script struct {
	Name   string        `salt:"name,required" doc:"The script's source or, beside source, any word; its arguments may follow."`
	Source string        `salt:"source" doc:"The script's salt://, http:// or https:// URL, or its path."`
	Args   cmd.Arguments `salt:"args" doc:"The script's arguments: a list, or text that a shell reads."`
	cp.Templating
	Execution
	_ args.Unsupported `salt:"retcode|pillar|pillarenv|root"`
}

func (s Script) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	first, rest, _ := strings.Cut(s.Name, " ")
	script, err := cmd.FetchScript(ctx, env.Env, cmp.Or(s.Source, first), s.Templating)
	if err != nil {
		return states.Plan{}, err
	}
	return s.plan(env, s.Name, "'", func(ctx context.Context, h host.Host, options cmd.Options) (cmd.Outcome, error) {
		return script.Run(ctx, h, options, cmp.Or(string(s.Args), rest))
	})
}

func (s Script) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	return s.Plan(ctx, env)
}

type WaitScript struct{ Script }

func (WaitScript) Plan(context.Context, *states.Env) (states.Plan, error) { return states.Plan{}, nil }
