package mount

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
	"gosalt/modules/mount"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Mounted struct {
	mount.Place
	mount.Filesystem
	Make bool `salt:"mkmnt" doc:"Create the mount point."`
	mount.Config
	Persist bool `salt:"persist" default:"true" doc:"Keep an entry in fstab."`
	Mount   bool `salt:"mount" default:"true" doc:"Set to false to leave what is mounted now alone."`
	mount.Runner
	mount.Matching
	DevicePatterns []string `salt:"device_name_regex" doc:"Regular expressions for other names that the mounted device may have."`
	mount.Comparison
	KeepSourceFlags bool `salt:"bind_mount_copy_active_opts" default:"true" doc:"When a bind mount is remounted, keep the nosuid, nodev and noexec of its source."`
}

func (m Mounted) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	entry := m.At(string(m.Name))
	if err := entry.Check(); err != nil {
		return states.Plan{}, err
	}
	var (
		table   mount.Fstab
		outcome mount.Outcome
		former  mount.Entry
	)
	mounter, current, err := m.Find(env.Env, m.User)
	if err == nil && m.Persist {
		table, err = m.Read(env.Env)
		if err == nil {
			outcome, former, err = table.Set(entry, m.Matching, false)
		}
	}
	if err != nil {
		return states.Plan{}, err
	}
	var steps step.Sequence
	switch {
	case current == nil:
		err = m.mountAnew(ctx, &steps, mounter, entry)
	case m.Mount:
		err = m.adjust(ctx, &steps, mounter, current, entry, former.Options)
	default:
		steps.Say("Target was left as it is mounted")
	}
	// fstab comes last, so that what cannot be mounted does not stop the next boot.
	persist(&steps, table, outcome, replacing(former, entry))
	return checked(steps.Plan(". "), err)
}

func mounting(do func(context.Context, host.Host, mount.Entry) error, entry mount.Entry) step.Action {
	return func(ctx context.Context, h host.Host) error { return do(ctx, h, entry) }
}

func (m Mounted) mountAnew(ctx context.Context, steps *step.Sequence, mounter mount.Mounter, entry mount.Entry) error {
	name := string(m.Name)
	switch exists := sysconf.Exists(mounter.Env.View(), mounter.Point); {
	case !exists && m.Make:
		steps.Add(name+" would be created", name+" was created", "mkmnt", value.Bool(true), step.Writing(mounter.MakePoint))
	case !exists && m.Mount:
		return host.Missing("Mount directory is not present")
	}
	if !m.Mount {
		steps.Say(name + " not mounted")
		return nil
	}
	steps.Add(name+" would be mounted", "Target was successfully mounted", "mount", value.Bool(true), mounting(mounter.Mount, entry))
	return mounter.Check(ctx, entry)
}

// adjust plans for a place where something is mounted.
func (m Mounted) adjust(ctx context.Context, steps *step.Sequence, mounter mount.Mounter, current *mount.Mount, entry mount.Entry, former mount.Options) error {
	view := mounter.Env.View()
	same, err := file.StartsWithAny(m.DevicePatterns, current.Device)
	if err == nil && !same {
		same, err = current.Shows(ctx, view, entry)
	}
	if err != nil {
		return err
	}
	replace := func(reason string, unmount step.Action) error {
		steps.Add("An umount would be forced because "+reason, "Target was unmounted", "umount", value.Str("Forced unmount because "+reason), unmount)
		steps.Add("It would be mounted again", "Target was successfully mounted", "mount", value.Bool(true), mounting(mounter.Mount, entry))
		return mounter.Check(ctx, entry)
	}
	differing := m.Differing(view, current, entry, former)
	reason := fmt.Sprintf("options (%s) changed", differing)
	switch {
	case !same:
		return replace(fmt.Sprintf("devices don't match. Wanted: %s, current: %s", entry.Device, current.Device), mounter.Unmount)
	case differing == nil:
		steps.Say("Target was already mounted")
	case strings.HasPrefix(entry.GuessedType(), "nfs"), strings.HasPrefix(entry.Type, "fuse"), entry.Type == "cvfs":
		return replace(reason, mounter.Detach)
	default:
		if !entry.Options.Binds() {
			entry.Type = current.Type // a remount keeps the type, whose options must then fit
		}
		steps.Add("Remount would be forced because "+reason, "Target was remounted", "umount", value.Str("Forced remount because "+reason), m.remounting(mounter, entry))
	}
	return nil
}

func (m Mounted) remounting(mounter mount.Mounter, entry mount.Entry) step.Action {
	return func(ctx context.Context, h host.Host) error {
		if !entry.Options.Binds() || !m.KeepSourceFlags {
			return mounter.Remount(ctx, h, entry)
		}
		source, err := file.Name(entry.Device).Resolve(h)
		if err != nil {
			return err
		}
		mounts, err := mount.ReadMounts(mounter.Env.On(h))
		if err != nil {
			return err
		}
		for _, right := range []string{"suid", "dev", "exec"} {
			if below := mounts.Holding(source); below != nil && slices.Contains(below.Options, "no"+right) && !slices.Contains(entry.Options, right) {
				entry.Options = append(slices.Clip(entry.Options), "no"+right)
			}
		}
		return mounter.Remount(ctx, h, entry)
	}
}

func (m Mounted) React(_ context.Context, env *states.Env) (states.Plan, error) {
	mounter, current, err := m.Find(env.Env, m.User)
	if current == nil || !m.Mount {
		return states.Unchanged("%s was not remounted", m.Name), err
	}
	name := string(m.Name)
	return step.Plan(name+" would be remounted", name+" remounted", step.Change("umount", "Forced remount because a watched state changed"), m.remounting(mounter, m.At(name))), nil
}
