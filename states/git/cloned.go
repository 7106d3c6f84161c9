package git

import (
	"cmp"
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/modules/git"
	"gosalt/states"
)

type Cloned struct {
	Name   git.Word  `salt:"name,required" doc:"The URL or path of the repository to clone."`
	Target host.Path `salt:"target,required" doc:"The directory of the clone."`
	Branch git.Word  `salt:"branch" doc:"The branch to be on; by default the remote's own at first, and any later."`
	git.Account
	git.Access
}

func (c *Cloned) latest() *Latest {
	return &Latest{
		Name: c.Name, Target: c.Target, Rev: cmp.Or(c.Branch, "HEAD"), Branch: c.Branch, Account: c.Account,
		Access: c.Access, UpdateHead: true, Remote: "origin", Branches: "*", style: clonedOnce,
	}
}

func (c *Cloned) Validate() error {
	if c.Name == "" {
		return errors.New("name cannot be empty")
	}
	return c.latest().Validate()
}

func (c *Cloned) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return c.latest().Plan(ctx, env)
}
