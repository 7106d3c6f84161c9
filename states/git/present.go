package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/git"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Present struct {
	Name  host.Path `salt:"name,required" doc:"The repository's directory."`
	Force bool      `salt:"force" doc:"Empty a directory that holds something else."`
	Bare  bool      `salt:"bare" default:"true" doc:"Set to false to give it a working tree."`
	git.Initial
	git.Account
}

func (p *Present) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if err := host.CheckLinks(env.View(), p.Name); err != nil {
		return states.Plan{}, err
	}
	// A half-made repository may pass for a whole one, or for something else. git init completes it.
	var doomed []host.Info
	if !env.Journal.Unfinished(env.View(), p.thing()) {
		if git.IsRepository(env.View(), p.Name, p.Bare) {
			return states.Plan{}, nil
		}
		var err error
		if doomed, err = inTheWay(env.View(), p.Name, p.Force, "force"); err != nil {
			return states.Plan{}, err
		}
	}
	kind := "repository"
	if p.Bare {
		kind = "bare repository"
	}
	changes := value.NewDict().With("new", value.Str(p.Name))
	if len(doomed) > 0 {
		changes.With("forced init", value.Bool(true))
	}
	place := workplace{env, p.Name}
	create := func(ctx context.Context, h host.Host) error {
		return place.guard(ctx, h, func() error { return p.create(ctx, env, h, doomed) })
	}
	pending := fmt.Sprintf("New %s would be created%s", kind, afterRemoving(doomed))
	plan := step.Plan(pending, fmt.Sprintf("Initialized %s in %s", kind, p.Name), changes, create)
	plan.Apply = becoming(p.Name, git.Repository{New: true, Bare: p.Bare}, plan.Preview, plan.Apply)
	plan.Record = place.tidying(ctx)
	return plan, nil
}

func (p *Present) thing() host.Thing { return git.Repositories().Thing(string(p.Name)) }

func (p *Present) create(ctx context.Context, env *states.Env, h host.Host, doomed []host.Info) error {
	if err := removeAll(h, p.Name, doomed); err != nil {
		return err
	}
	if err := env.Journal.Begin(h, p.thing()); err != nil {
		return err
	}
	_, err := p.In("").Run(ctx, h, append(p.Words(p.Bare), string(p.Name))...)
	if errors.Is(err, host.ErrDeferred) {
		return cmp.Or(foreseeRepository(h, p.Name, p.Bare, p.User, nil), env.Journal.Finish(h, p.thing()), err)
	}
	if err != nil {
		return err
	}
	return env.Journal.Finish(h, p.thing())
}
