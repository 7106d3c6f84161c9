package mount

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
	"gosalt/modules/mount"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// Listing holds the arguments that name an entry of fstab.
type Listing struct {
	Device string `salt:"name,required" doc:"The device."`
	Point  string `salt:"fs_file,required" doc:"The mount point, or none for swap."`
	Way    string `salt:"mount_by" doc:"How fstab names the device: by device, uuid, label, partuuid or partlabel."`
	mount.Config
}

func (l Listing) read(ctx context.Context, env *states.Env) (table mount.Fstab, device string, err error) {
	device, err = mount.Convert(ctx, env.View(), l.Device, l.Way)
	if err != nil {
		return table, "", err
	}
	table, err = l.Read(env.Env)
	return table, device, err
}

func (l Listing) sentence(verb string) string {
	return fmt.Sprintf("%s entry %s %s.", l.Point, verb, l.Path)
}

type FstabPresent struct {
	Listing
	Type    string        `salt:"fs_vfstype,required" doc:"The type of the file system."`
	Options mount.Options `salt:"fs_mntops" doc:"The options, as a list or between commas."`
	Dump    int           `salt:"fs_freq" doc:"The fifth field, for dump."`
	Pass    int           `salt:"fs_passno" doc:"The sixth field: the order of checks at boot."`
	Mount   bool          `salt:"mount" default:"true" doc:"Mount an entry that is new."`
	mount.Matching
	Keep bool       `salt:"not_change" doc:"Leave a line that matches as it is."`
	_    args.Inert `salt:"fs_mount"`
}

func (f FstabPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	table, device, err := f.read(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	entry := mount.Filesystem{Device: device, Type: f.Type, Options: f.Options, Dump: f.Dump, Pass: f.Pass}.At(f.Point)
	outcome, former, err := table.Set(entry, f.Matching, f.Keep)
	if err != nil {
		return states.Plan{}, err
	}
	if outcome == mount.Present {
		return states.Unchanged("%s", f.sentence("was already in")), nil
	}
	var steps step.Sequence
	verb := "updated in"
	if outcome == mount.New {
		verb = "added in"
		err = f.mountFirst(ctx, env, &steps, entry)
	}
	replaced := replacing(former, entry)
	steps.Add(f.sentence("will be "+verb)+replaced, f.sentence(verb)+replaced, "persist", value.Str(outcome), step.Writing(table.Save))
	return checked(steps.Plan("\n"), err)
}

// mountFirst mounts before the entry is written, so that a failure is tried again and does not stop the next boot.
func (f FstabPresent) mountFirst(ctx context.Context, env *states.Env, steps *step.Sequence, entry mount.Entry) error {
	if !f.Mount || f.Type == "swap" {
		return nil
	}
	point, err := host.ParsePath(entry.Point)
	if err != nil {
		return fmt.Errorf("fs_file: %w", err)
	}
	mounter, current, err := mount.Place{Name: point}.Find(env.Env, "")
	if err != nil || current != nil {
		return err
	}
	what := f.Device + " on " + f.Point
	steps.Add("Will mount "+what, "Mounted "+what, "mount", value.Bool(true), mounting(mounter.Mount, entry))
	if !sysconf.Exists(env.View(), mounter.Point) {
		return host.Missing("the mount point %s does not exist", f.Point)
	}
	return mounter.Check(ctx, entry)
}

type FstabAbsent struct{ Listing }

func (f FstabAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	table, device, err := f.read(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	wasListed := table.Remove(f.Point, device)
	if !wasListed {
		return states.Unchanged("%s", f.sentence("is already missing in")), nil
	}
	return step.Plan(f.sentence("will be removed from"), f.sentence("removed from"), step.Change("persist", "removed"), step.Writing(table.Save)), nil
}
