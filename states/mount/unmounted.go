package mount

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/modules/mount"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Unmounted struct {
	mount.Place
	Device string `salt:"device" doc:"Act only on this device."`
	mount.Config
	Persist bool `salt:"persist" doc:"Also remove the entry from fstab."`
	mount.Runner
}

func (u Unmounted) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	mounter, current, err := u.Find(env.Env, u.User)
	if err != nil {
		return states.Plan{}, err
	}
	var steps step.Sequence
	if current != nil && u.isMeant(ctx, env, current) {
		steps.Add(fmt.Sprintf("Mount point %s is mounted but should not be", u.Name), "Target was successfully unmounted", "umount", value.Bool(true), mounter.Unmount)
	} else {
		steps.Say("Target was already unmounted")
	}
	if u.Persist {
		table, err := u.Read(env.Env)
		if err != nil {
			return states.Plan{}, err
		}
		if table.Remove(string(u.Name), u.Device) {
			steps.Add("It would be removed from fstab", "Removed target from fstab", "persist", value.Str("purged"), step.Writing(table.Save))
		} else {
			steps.Say("fstab entry not found")
		}
	}
	return steps.Plan(". "), nil
}

// isMeant reports whether the mount is of Device, or binds it. A device that cannot be found is not mounted.
func (u Unmounted) isMeant(ctx context.Context, env *states.Env, current *mount.Mount) bool {
	shows := func(options ...string) bool {
		same, err := current.Shows(ctx, env.View(), mount.Entry{Device: u.Device, Options: options}.Clean())
		return same && err == nil
	}
	return u.Device == "" || shows() || shows("bind")
}
