package mount

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/mount"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Swap struct {
	Name    string `salt:"name,required" doc:"The device or file."`
	Persist bool   `salt:"persist" default:"true" doc:"Keep an entry in fstab. One that is there keeps its options."`
	mount.Config
}

func (s Swap) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	swap, err := mount.FindSwap(ctx, env.Env, s.Name)
	if err != nil {
		return states.Plan{}, err
	}
	var steps step.Sequence
	if subject := "Swap " + s.Name; swap.Active() {
		steps.Say(subject + " already active")
	} else {
		steps.Add(subject+" is set to be activated", subject+" activated", "swap", value.Bool(true),
			func(ctx context.Context, h host.Host) error { return swap.Activate(ctx, h) })
	}
	if !s.Persist {
		return steps.Plan(". "), nil
	}
	table, err := s.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	outcome, _, err := table.Set(mount.Entry{Device: s.Name, Point: "none", Type: "swap"}, mount.Matching{Fields: []string{"device", "fstype"}}, true)
	if err != nil {
		return states.Plan{}, err
	}
	persist(&steps, table, outcome, "")
	return steps.Plan(". "), nil
}
