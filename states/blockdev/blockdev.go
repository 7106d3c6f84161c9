// Package blockdev holds the states of block devices.
package blockdev

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/disk"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Formatted]("blockdev.formatted", "Makes a file system on a device that is blank."),
		states.Define[Tuned]("blockdev.tuned", "Keeps a block device's settings, which last until the next boot."),
	}
}

type Formatted struct {
	Name host.Path `salt:"name,required" doc:"The device, or an image file."`
	disk.Format
}

func (Formatted) Records() record.Shape { return disk.Devices().Shape() }

func (f Formatted) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	device, err := disk.Find(ctx, env.Env, f.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if slices.Contains(device.Holds, f.Type.Signature()) {
		return states.Unchanged("%s already formatted with %s", f.Name, f.Type), nil
	}
	pending := fmt.Sprintf("%s would be formatted with %s%s", f.Name, f.Type, device.Loss())
	changes := modules.OldAndNew(value.Str(device.Contents()), value.Str(f.Type))
	if err := f.Check(env.View(), device); err != nil {
		return states.Blocked(states.Report{Comment: pending, Changes: changes}, err)
	}
	done := fmt.Sprintf("%s has been formatted with %s", f.Name, f.Type)
	return step.Plan(pending, done, changes, func(ctx context.Context, h host.Host) error {
		_, err := f.Make(ctx, h, device)
		return err
	}), nil
}

type Tuned struct {
	Name host.Path `salt:"name,required" doc:"The device."`
	disk.Tune
}

func (Tuned) Records() record.Shape { return disk.Tunings().Shape() }

func (t Tuned) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	path, err := env.View().Resolve(t.Name)
	if err != nil {
		return states.Plan{}, err
	}
	old, err := disk.Tunings().Need(ctx, env.Env, string(path))
	if err != nil {
		return states.Plan{}, err
	}
	wanted := t.Of(*old)
	if wanted == *old {
		return states.Unchanged("Block device %s already in correct state", t.Name), nil
	}
	changes := value.NewDict()
	note := func(name string, from, to value.Value) {
		if from != to {
			changes.With(name, value.Str(fmt.Sprintf("Changed from %s to %s", value.Text(from), value.Text(to))))
		}
	}
	note("read-ahead", value.Int(old.ReadAhead), value.Int(wanted.ReadAhead))
	note("read-only", value.Bool(old.ReadOnly), value.Bool(wanted.ReadOnly))
	subject := fmt.Sprintf("Block device %s", t.Name)
	return step.Plan(subject+" would be modified", subject+" successfully modified", changes,
		func(ctx context.Context, h host.Host) error { return wanted.Put(ctx, h, path) }), nil
}
