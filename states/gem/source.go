package gem

import (
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/gem"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type source struct {
	Name gem.Source `salt:"name,required" doc:"The server's URL."`
	gem.Ruby
}

func (s source) Validate() error {
	if s.Name == "" {
		return errors.New("name cannot be empty")
	}
	return nil
}

type SourceAdded struct{ source }

func (a SourceAdded) Goal() states.Goal {
	return goal.Present[struct{}]{
		Kind: a.Sources(),
		Name: a.Name.Name(),
		Want: func(context.Context, *minion.Env, *struct{}) (struct{}, error) { return struct{}{}, nil },
		Put: func(ctx context.Context, h host.Host, _ *struct{}, _ struct{}) error {
			return a.AddSource(ctx, h, a.Name)
		},
	}
}

func (a SourceAdded) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return a.Goal().Plan(ctx, env)
}

type SourceRemoved struct{ source }

func (r SourceRemoved) Goal() states.Goal {
	return goal.Absent[struct{}]{
		Kind:   r.Sources(),
		Name:   r.Name.Name(),
		Delete: func(ctx context.Context, h host.Host) error { return r.RemoveSource(ctx, h, r.Name) },
	}
}

func (r SourceRemoved) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.Goal().Plan(ctx, env)
}
