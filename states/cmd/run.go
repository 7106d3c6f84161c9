package cmd

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/cmd"
	"gosalt/states"
)

type Run struct {
	Name string `salt:"name,required" doc:"The command line, which a shell runs."`
	Execution
	Template string           `salt:"template" doc:"The engine that renders the command line first, such as jinja."`
	Root     host.Path        `salt:"root" doc:"A directory to run in as /, with the node's /dev, /proc and /sys."`
	_        args.Unsupported `salt:"pillar|pillarenv"`
}

func (r Run) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	line, err := cmd.RenderLine(ctx, env.Env, r.Template, r.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if r.Root != "" {
		return r.planInRoot(env, line)
	}
	return r.plan(env, r.Name, `"`, func(ctx context.Context, h host.Host, options cmd.Options) (cmd.Outcome, error) {
		return options.Run(ctx, h, line)
	})
}

// planInRoot keeps the user and the group from being looked up on the node.
func (r Run) planInRoot(env *states.Env, line string) (states.Plan, error) {
	onNode := r.Execution
	onNode.Runas = ""
	onNode.Group = ""
	start := func(ctx context.Context, h host.Host, options cmd.Options) (cmd.Outcome, error) {
		options.Shell = r.Shell
		return cmd.Chroot{Root: r.Root}.Run(ctx, h, options, line)
	}
	return onNode.plan(env, r.Name, `"`, start)
}

func (r Run) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.Plan(ctx, env)
}

type Wait struct{ Run }

func (Wait) Plan(context.Context, *states.Env) (states.Plan, error) { return states.Plan{}, nil }

func (r Run) Line() string { return r.Name }
