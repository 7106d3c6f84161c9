package mount

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/file"
)

// Mounter runs mount and umount for one place.
type Mounter struct {
	Env   *minion.Env
	Point host.Path
	// User runs the programs, if it is set.
	User string
}

// Mount mounts an entry's device. Without one, mount looks the place up in /etc/fstab.
func (m Mounter) Mount(ctx context.Context, h host.Host, e Entry) error {
	return m.mount(ctx, h, e, false)
}

// Remount gives the mount the entry's options.
func (m Mounter) Remount(ctx context.Context, h host.Host, e Entry) error {
	return m.mount(ctx, h, e, true)
}

func (m Mounter) mount(ctx context.Context, h host.Host, e Entry, again bool) error {
	if !h.RunMode().IsReal() {
		// On a real host the kernel judges, and it may know newer options.
		if err := checkTmpfs(e); err != nil {
			return err
		}
	}
	asked := e
	asked.Point = string(m.Point)
	if again {
		asked.Options = slices.Concat(Options{"remount"}, e.Options)
		if i := slices.Index(asked.Options, "rbind"); i >= 0 {
			asked.Options[i] = "bind"
		}
	}
	m.keep(ctx, h, func(old *Mount) (host.Reversal, error) { return m.reverseMount(e, old, again), nil })
	return discreetly(h, asked, func(command host.Command) error {
		command.User = m.User
		_, err := tool.RunOrForesee(ctx, h, command, func() error { return m.foresee(h, again, &e) })
		return err
	})
}

func mountCommand(e Entry) host.Command {
	argv := []string{"mount", "-o", e.Options.String()}
	if e.Type != "" {
		argv = append(argv, "-t", e.Type)
	}
	argv = append(argv, "--")
	if e.Device != "" {
		argv = append(argv, e.Device)
	}
	return tool.Command(append(argv, e.Point)...)
}

// Unmount unmounts the top mount of the place.
func (m Mounter) Unmount(ctx context.Context, h host.Host) error { return m.unmount(ctx, h, false) }

// Detach is Unmount that also takes away a mount in use. Those who use it keep it until they let go.
func (m Mounter) Detach(ctx context.Context, h host.Host) error {
	err := m.Unmount(ctx, h)
	if _, refused := errors.AsType[tool.Failure](err); refused {
		return m.unmount(ctx, h, true)
	}
	return err
}

func (m Mounter) unmounting() host.Command {
	return host.Command{Argv: []string{"umount", "--", string(m.Point)}, User: m.User}
}

func (m Mounter) unmount(ctx context.Context, h host.Host, lazy bool) error {
	m.keep(ctx, h, func(old *Mount) (host.Reversal, error) { return m.reverseUnmount(h, old) })
	command := m.unmounting()
	if lazy {
		command.Argv = slices.Insert(command.Argv, 1, "--lazy")
	}
	_, err := tool.RunOrForesee(ctx, h, command, func() error { return m.foresee(h, true, nil) })
	return err
}

// foresee has a simulated host forget the place's top mount if drop is set, and remember added if it is given.
func (m Mounter) foresee(h host.Host, drop bool, added *Entry) error {
	mounts, err := ReadMounts(m.Env.On(h))
	if err != nil {
		return err
	}
	if i := mounts.top(m.Point); drop && i >= 0 {
		mounts.Splice(i, i+1)
	}
	if added != nil {
		options := escape(added.Options.public().String())
		if !slices.Contains(added.Options, "ro") {
			options = "rw," + options
		}
		fstype := cmp.Or(added.Type, "auto")
		mounts.Append(fmt.Sprintf("0 0 0:0 / %s %s - %s %s %[2]s", escape(string(m.Point)), options, fstype, escape(added.Device)))
	}
	return mounts.SaveWithParents(h)
}

// MakePoint creates the place, for User.
func (m Mounter) MakePoint(h host.Host) error {
	attrs, err := file.Ownership{User: m.User}.Attrs(h)
	if err != nil {
		return err
	}
	return host.MakeDirs(h, m.Point, attrs)
}
