package mount

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[active]("mount.active", "Describes what is mounted, by place."),
		modules.Define[isMounted]("mount.is_mounted", "Tells whether something is mounted at a place."),
		modules.Define[mountCall]("mount.mount", "Mounts a device."),
		modules.Define[remountCall]("mount.remount", "Gives a mount new options, or mounts it."),
		modules.Define[umountCall]("mount.umount", "Unmounts a place."),
		modules.Define[fstabCall]("mount.fstab", "Describes the entries of fstab, by place."),
		modules.Define[setFstab]("mount.set_fstab", "Adds or updates an entry of fstab."),
		modules.Define[rmFstab]("mount.rm_fstab", "Removes an entry of fstab."),
		modules.Define[swaps]("mount.swaps", "Describes the swap in use."),
		modules.Define[swapOn]("mount.swapon", "Starts swapping to a device or file."),
		modules.Define[swapOff]("mount.swapoff", "Stops swapping to a device or file."),
	}
}

type active struct {
	Extended bool `salt:"extended" doc:"Add the numbers of each mount, and keep the options of its file system apart."`
}

func (a active) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	mounts, err := ReadMounts(env.On(h))
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, m := range mounts.Select(func(m *Mount) bool { return m.Point != "" }) {
		options := value.Strings(m.Options)
		described := value.NewDict().With("device", value.Str(m.Device)).With("alt_device", value.Str(m.Device)).
			With("fstype", value.Str(m.Type)).With("opts", options)
		all.With(string(m.Point), described)
		if a.Extended {
			major, minor, _ := strings.Cut(m.Number, ":")
			described.With("mountid", value.Str(m.ID)).With("parentid", value.Str(m.Parent)).With("major", value.Str(major)).
				With("minor", value.Str(minor)).With("root", value.Str(m.Root)).With("superopts", value.Strings(m.SuperOptions))
			continue
		}
		for _, option := range m.SuperOptions {
			if option != "rw" && option != "ro" {
				options.Append(value.Str(option))
			}
		}
	}
	return all, nil
}

// Place is the argument that says where a file system shows.
type Place struct {
	Name host.Path `salt:"name,required" doc:"The mount point."`
}

// Find returns the Mounter of the place for a user, and what is mounted there or nil.
func (p Place) Find(env *minion.Env, user string) (Mounter, *Mount, error) {
	point, err := env.View().Resolve(host.Path(unescape(string(p.Name))))
	if err != nil {
		return Mounter{}, nil, err
	}
	mounts, err := ReadMounts(env)
	if err != nil {
		return Mounter{}, nil, err
	}
	return Mounter{env, point, user}, mounts.At(point), nil
}

// Runner is the argument that says who mounts.
type Runner struct {
	User string `salt:"user" doc:"The user who runs mount and umount, and owns a mount point that is made."`
}

type isMounted struct{ Place }

func (i isMounted) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	_, current, err := i.Find(env.On(h), "")
	return value.Bool(current != nil), err
}

type mountCall struct {
	Place
	Device  string  `salt:"device" doc:"What to mount; by default what /etc/fstab says."`
	Make    bool    `salt:"mkmnt" doc:"Create the mount point."`
	Type    string  `salt:"fstype" doc:"The type of the file system."`
	Options Options `salt:"opts" doc:"The options, as a list or between commas."`
	Runner
	_ args.Unsupported `salt:"util"`
}

func (m mountCall) run(ctx context.Context, env *minion.Env, h host.Host, again bool) (value.Value, error) {
	mounter, current, err := m.Find(env.On(h), m.User)
	if err != nil {
		return nil, err
	}
	entry := Entry{Device: m.Device, Type: m.Type, Options: m.Options}
	if again && current != nil {
		return value.Bool(true), mounter.Remount(ctx, h, entry)
	}
	if err := mounter.Check(ctx, entry); err != nil {
		return nil, err
	}
	if m.Make && current == nil {
		if err := mounter.MakePoint(h); err != nil {
			return nil, err
		}
	}
	return value.Bool(true), mounter.Mount(ctx, h, entry)
}

func (m mountCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return m.run(ctx, env, h, false)
}

type remountCall struct{ mountCall }

func (r remountCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.run(ctx, env, h, true)
}

type umountCall struct {
	Place
	Device string `salt:"device" doc:"Not used: it is the place that is unmounted."`
	Runner
	Lazy bool             `salt:"lazy" doc:"Detach it at once, even while it is in use."`
	_    args.Unsupported `salt:"util"`
}

func (u umountCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	mounter, current, err := u.Find(env.On(h), u.User)
	if current == nil {
		return value.Str(fmt.Sprintf("%s does not have anything mounted", u.Name)), err
	}
	return value.Bool(true), mounter.unmount(ctx, h, u.Lazy)
}

type fstabCall struct{ Config }

func (f fstabCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	table, err := f.Read(env.On(h))
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, e := range table.Select(func(e *Entry) bool { return e.Point != "" }) {
		for all.Field(e.Point) != nil {
			e.Point += "_"
		}
		all.With(e.Point, value.NewDict().With("device", value.Str(e.Device)).With("fstype", value.Str(e.Type)).
			With("opts", value.Strings(e.Options)).With("dump", value.Str(strconv.Itoa(e.Dump))).With("pass", value.Str(strconv.Itoa(e.Pass))))
	}
	return all, nil
}

// Filesystem holds the arguments that describe an entry of fstab, apart from its place.
type Filesystem struct {
	Device  string  `salt:"device,required" doc:"What is mounted: a path, a tag such as UUID=..., or a server's share."`
	Type    string  `salt:"fstype,required" doc:"The type of the file system."`
	Options Options `salt:"opts" doc:"The options, as a list or between commas."`
	Dump    int     `salt:"dump" doc:"The fifth field of fstab, for dump."`
	Pass    int     `salt:"pass_num" doc:"The sixth field of fstab: the order of checks at boot."`
}

// At returns the entry for a place.
func (f Filesystem) At(point string) Entry {
	return Entry{f.Device, point, f.Type, f.Options, f.Dump, f.Pass}.Clean()
}

type fstabPlace struct {
	Name string `salt:"name,required" doc:"The mount point, or none for swap."`
}

type setFstab struct {
	fstabPlace
	Filesystem
	Config
	Test bool `salt:"test" doc:"Only tell what would happen."`
	Matching
	Keep bool `salt:"not_change" doc:"Leave a line that matches as it is."`
}

func (s setFstab) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	table, err := s.Read(env.On(h))
	if err != nil {
		return nil, err
	}
	outcome, _, err := table.Set(s.At(s.Name), s.Matching, s.Keep)
	if err == nil && !s.Test {
		err = table.Save(h)
	}
	return value.Str(outcome), err
}

type rmFstab struct {
	fstabPlace
	Device string `salt:"device" doc:"Remove only the entry of this device."`
	Config
}

func (r rmFstab) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	table, err := r.Read(env.On(h))
	if err != nil {
		return nil, err
	}
	table.Remove(r.Name, r.Device)
	return value.Bool(true), table.Save(h)
}
