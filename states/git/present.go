package git

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/git"
	"gosalt/states"
)

// Present is git.present.
type Present struct {
	Name  host.Path `salt:"name,required" doc:"The repository's folder."`
	Force bool      `salt:"force" doc:"Empty a folder that holds something else."`
	Bare  bool      `salt:"bare" default:"true" doc:"Set to false to give it a working tree."`
	git.Initial
	git.Account
}

func (p *Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	if err := host.CheckLinks(env.View(), p.Name); err != nil {
		return states.Plan{}, err
	}
	if git.IsRepository(env.View(), p.Name, p.Bare) {
		return states.Plan{}, nil
	}
	members, err := inTheWay(env.View(), p.Name, p.Force, "force")
	if err != nil {
		return states.Plan{}, err
	}
	kind := "repository"
	if p.Bare {
		kind = "bare repository"
	}
	changes := value.NewDict().With("new", value.Str(p.Name))
	if len(members) > 0 {
		changes.With("forced init", value.Bool(true))
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("New %s would be created", kind), Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			err := removeAll(h, p.Name, members)
			if err == nil {
				_, err = p.In("").Run(ctx, h, append(p.Words(p.Bare), string(p.Name))...)
			}
			if err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: fmt.Sprintf("Initialized %s in %s", kind, p.Name), Changes: changes}, nil
		},
	}, nil
}
