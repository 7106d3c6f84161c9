package mount

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

// Mount is a line of mountinfo, as proc(5) describes it.
type Mount struct {
	ID, Parent, Number, Root string
	Point                    host.Path
	Type, Device             string
	// Options are the mount's own, and SuperOptions those of its file system.
	Options, SuperOptions Options
}

func parseMount(line string) Mount {
	before, after, _ := strings.Cut(line, " - ")
	own, super := strings.Split(before, " "), strings.Split(after, " ")
	if len(own) < 6 || len(super) < 3 {
		return Mount{}
	}
	return Mount{
		ID: own[0], Parent: own[1], Number: own[2], Root: unescape(own[3]), Point: host.Path(unescape(own[4])),
		Type: super[0], Device: unescape(super[1]), Options: splitOptions(own[5]), SuperOptions: splitOptions(unescape(super[2])),
	}
}

// Mounts is what is mounted now.
type Mounts struct{ *sysconf.Table[Mount] }

// ReadMounts asks the kernel.
func ReadMounts(env *minion.Env) (Mounts, error) {
	table, err := sysconf.Read(env, "/proc/self/mountinfo", parseMount)
	return Mounts{table}, err
}

func (m Mounts) top(point host.Path) int {
	for i, line := range slices.Backward(m.Lines) {
		if line.Entry.Point == point {
			return i
		}
	}
	return -1
}

// At returns the mount that shows at a path without links, or nil.
func (m Mounts) At(point host.Path) *Mount {
	if i := m.top(point); i >= 0 {
		return &m.Lines[i].Entry
	}
	return nil
}

// Holding returns the mount that a path without links lies on, or nil.
func (m Mounts) Holding(path host.Path) *Mount {
	if found := m.At(path); found != nil || path == "/" {
		return found
	}
	return m.Holding(path.Dir())
}

// Mounter runs mount and umount for one place.
type Mounter struct {
	Env   *minion.Env
	Point host.Path
	// User runs the programs, if it is set.
	User string
}

// run has a simulated host forget the place's top mount if drop is set, and remember added if it is given.
func (m Mounter) run(ctx context.Context, h host.Host, drop bool, added *Entry, argv ...string) error {
	_, err := tool.RunOrForesee(ctx, h, host.Command{Argv: argv, User: m.User}, func() error {
		mounts, err := ReadMounts(m.Env.On(h))
		if err != nil {
			return err
		}
		if i := mounts.top(m.Point); drop && i >= 0 {
			mounts.Splice(i, i+1)
		}
		if added != nil {
			options := escape(added.Options.String())
			if !slices.Contains(added.Options, "ro") {
				options = "rw," + options
			}
			mounts.Append(fmt.Sprintf("0 0 0:0 / %s %s - %s %s %[2]s", escape(string(m.Point)), options, added.Type, escape(added.Device)))
		}
		return mounts.SaveWithParents(h)
	})
	return err
}

func (m Mounter) mountWords(e Entry, options string) []string {
	argv := []string{"mount", "-o", options}
	if e.Type != "" {
		argv = append(argv, "-t", e.Type)
	}
	if argv = append(argv, "--"); e.Device != "" {
		argv = append(argv, e.Device)
	}
	return append(argv, string(m.Point))
}

// Mount mounts an entry's device. Without one, mount looks the place up in /etc/fstab.
func (m Mounter) Mount(ctx context.Context, h host.Host, e Entry) error {
	return m.run(ctx, h, false, &e, m.mountWords(e, e.Options.String())...)
}

// Remount gives the mount the entry's options.
func (m Mounter) Remount(ctx context.Context, h host.Host, e Entry) error {
	options := slices.Concat(Options{"remount"}, e.Options)
	if i := slices.Index(options, "rbind"); i >= 0 {
		options[i] = "bind"
	}
	return m.run(ctx, h, true, &e, m.mountWords(e, options.String())...)
}

// Unmount unmounts the top mount of the place.
func (m Mounter) Unmount(ctx context.Context, h host.Host) error {
	return m.run(ctx, h, true, nil, "umount", "--", string(m.Point))
}

// MakePoint creates the place, for User.
func (m Mounter) MakePoint(h host.Host) error {
	attrs, err := file.Ownership{User: m.User}.Attrs(h)
	if err != nil {
		return err
	}
	return host.MakeDirs(h, m.Point, attrs)
}
