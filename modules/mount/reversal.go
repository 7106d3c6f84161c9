package mount

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// keep tells gosalt undo of a change to the place. reverse gets its top mount, if there is one.
func (m Mounter) keep(ctx context.Context, h host.Host, reverse func(old *Mount) (host.Reversal, error)) {
	h.Keep(ctx, host.Thing{Kind: "mount", Name: string(m.Point)}, func() (host.Reversal, error) {
		mounts, err := ReadMounts(m.Env.On(h))
		if err != nil {
			return host.Reversal{}, err
		}
		reversal, err := reverse(mounts.At(m.Point))
		reversal.Step = true
		reversal.Look = host.Asking(tool.Command("findmnt", "--noheadings", "--raw", "--output=SOURCE,FSTYPE,OPTIONS", "--mountpoint", string(m.Point)))
		reversal.Look.MayFail = true
		return reversal, err
	})
}

func (m Mounter) reverseMount(e Entry, old *Mount, again bool) host.Reversal {
	if again && old != nil {
		return host.Reversal{Back: host.Running(m.remounting(e, *old))}
	}
	reversal := host.Reversal{New: true, Back: host.Running(m.unmounting())}
	if isInMemory(e.Type) {
		reversal.Holds.List = m.Point
	}
	return reversal
}

// remounting names each flag that the old mount lacks, since a remount leaves the others as they are.
func (m Mounter) remounting(e Entry, old Mount) host.Command {
	options := Options{"remount", "exec", "suid", "dev"}
	if slices.Contains(e.Options, "bind") || slices.Contains(e.Options, "rbind") {
		options = append(options, "bind")
	} else {
		options = append(options, withoutOwners(old)...)
	}
	return mountCommand(Entry{Device: old.Device, Point: string(m.Point), Options: append(options, old.Options...)})
}

// reverseUnmount mounts only what the kernel's table describes in full: it hides logins, and a bind mount's source.
func (m Mounter) reverseUnmount(view host.View, old *Mount) (host.Reversal, error) {
	if old == nil {
		return host.Reversal{}, nil
	}
	isPlain := strings.HasPrefix(old.Device, "/dev/") && !strings.HasPrefix(old.Device, "/dev/loop") || strings.HasPrefix(old.Type, "nfs")
	options := slices.Concat(withoutOwners(*old), old.Options)
	if isInMemory(old.Type) {
		members, err := view.ReadDir(m.Point)
		top, _ := view.Stat(m.Point) // it has just been read
		if err != nil || len(members) > 0 {
			return host.Reversal{Lost: host.DataIsGone}, err
		}
		options = append(options, fmt.Sprint("uid=", top.UID), fmt.Sprint("gid=", top.GID), fmt.Sprintf("mode=%o", uint32(top.Mode)))
		isPlain = true
	}
	if !isPlain || old.Root != "/" {
		return host.Reversal{Lost: host.NotKept}, nil
	}
	entry := Entry{Device: old.Device, Point: string(m.Point), Type: old.Type, Options: options}
	return host.Reversal{Back: host.Running(mountCommand(entry))}, nil
}

// withoutOwners returns the options of a mount's file system. Within a container, tmpfs lists the IDs of the outside.
func withoutOwners(m Mount) Options {
	return slices.DeleteFunc(slices.Clone(m.SuperOptions), func(option string) bool {
		return isInMemory(m.Type) && (strings.HasPrefix(option, "uid=") || strings.HasPrefix(option, "gid="))
	})
}

func isInMemory(fstype string) bool { return fstype == "tmpfs" || fstype == "ramfs" }

// keep tells gosalt undo which program takes the coming change back.
func (s Swap) keep(ctx context.Context, h host.Host, back ...string) {
	h.Keep(ctx, host.Thing{Kind: "swap", Name: s.path}, func() (host.Reversal, error) {
		reversal := host.Stepping(tool.Command("cat", "/proc/swaps"), tool.Command(append(back, "--", s.path)...))
		reversal.Pick = "(?m)^" + regexp.QuoteMeta(escape(s.path)) + `\s`
		return reversal, nil
	})
}
