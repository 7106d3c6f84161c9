package git

import (
	"context"

	"gosalt/internal/host"
	"gosalt/modules/git"
	"gosalt/states"
)

type Detached struct {
	Name   git.Word  `salt:"name,required" doc:"The URL or path of the repository."`
	Rev    git.Word  `salt:"rev,required" doc:"The commit, tag or branch to be at."`
	Target host.Path `salt:"target,required" doc:"The directory of the clone."`
	Remote git.Word  `salt:"remote" default:"origin" doc:"The remote's name in the clone."`
	git.Account
	ForceClone    bool `salt:"force_clone" doc:"Empty a target that holds something else."`
	ForceCheckout bool `salt:"force_checkout" doc:"Discard uncommitted changes in order to reach rev."`
	FetchRemote   bool `salt:"fetch_remote" default:"true" doc:"Set to false to look for rev only in the clone."`
	HardReset     bool `salt:"hard_reset" doc:"Discard uncommitted changes on every run."`
	Submodules    bool `salt:"submodules" doc:"Keep submodules at their recorded commits too."`
	git.Access
}

func (d *Detached) latest() *Latest {
	latest := &Latest{
		Name: d.Name, Target: d.Target, Rev: d.Rev, Remote: d.Remote, Account: d.Account, Access: d.Access,
		ForceClone: d.ForceClone, ForceCheckout: d.ForceCheckout, Submodules: d.Submodules,
		ForceReset: ForceReset{Always: d.HardReset}, UpdateHead: true, FetchTags: true, Branches: "*", Tags: "*",
		style: pinned,
	}
	if !d.FetchRemote {
		latest.style = pinnedLocally
	}
	return latest
}

func (d *Detached) Validate() error { return d.latest().Validate() }

func (d *Detached) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return d.latest().Plan(ctx, env)
}
