// Package lvm holds the states of physical volumes, volume groups and logical volumes.
package lvm

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/lvm"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[PVPresent]("lvm.pv_present", "Makes a blank device a physical volume."),
		states.Define[PVAbsent]("lvm.pv_absent", "Makes a physical volume that is in no group a plain device again."),
		states.Define[VGPresent]("lvm.vg_present", "Keeps a volume group, with at least the given devices."),
		states.Define[VGAbsent]("lvm.vg_absent", "Removes a volume group, with its logical volumes and their data."),
		states.Define[LVPresent]("lvm.lv_present", "Keeps a logical volume at its size."),
		states.Define[LVAbsent]("lvm.lv_absent", "Removes a logical volume, with its data and its snapshots."),
	}
}

// converge plans a change after which a thing has been created or removed.
func converge(
	ctx context.Context, env *states.Env, changer lvm.Changer, thing host.Thing, done string,
) (states.Plan, error) {
	change, err := changer.Prepare(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	return plan(change, thing, done, step.Change(done, thing.Name)), nil
}

func plan(change *lvm.Change, thing host.Thing, done string, changes *value.Dict) states.Plan {
	switch {
	case change == nil && done == "removed":
		return states.Unchanged("The %s is already absent", thing)
	case change == nil:
		return states.Unchanged("The %s is already present", thing)
	}
	pending := fmt.Sprintf("The %s would be %s", thing, done)
	if len(change.Loses) > 0 {
		pending += ", which destroys " + strings.Join(change.Loses, " and ")
		changes.With("destroyed", value.Strings(change.Loses))
	}
	act := func(ctx context.Context, h host.Host) error {
		_, err := change.Make(ctx, h)
		return err
	}
	return step.Warn(step.Plan(pending, fmt.Sprintf("The %s was %s", thing, done), changes, act), change.Warnings...)
}
