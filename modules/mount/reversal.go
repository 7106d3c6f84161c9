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
		if slices.ContainsFunc(e.Options.public(), old.wouldKeep) {
			return host.Reversal{Lost: host.NotKept}
		}
		return host.Reversal{Back: host.Running(m.remounting(e, *old))}
	}
	reversal := host.Reversal{New: true, Back: host.Running(m.unmounting())}
	if isInMemory(e.Type) {
		reversal.Holds.List = m.Point
	}
	return reversal
}

// wouldKeep holds for an option that remounting cannot take away again, since the kernel does not show its default.
func (m *Mount) wouldKeep(option string) bool {
	key, _, _ := strings.Cut(option, "=")
	switch strings.TrimPrefix(key, "no") {
	case "ro", "rw", "exec", "suid", "dev", "atime", "diratime", "relatime", "strictatime", "sync", "async":
		return false
	}
	isShown := slices.ContainsFunc(slices.Concat(m.Options, m.SuperOptions), func(shown string) bool {
		return shown == key || strings.HasPrefix(shown, key+"=")
	})
	return !isShown && !neverShown(m.Type, key) && (m.Type != "tmpfs" || key != "size")
}

// remounting names each default that the old mount has, since a remount leaves the other options as they are.
func (m Mounter) remounting(e Entry, old Mount) host.Command {
	options := Options{"remount", "exec", "suid", "dev", "atime", "diratime", "async"}
	if slices.Contains(e.Options, "bind") || slices.Contains(e.Options, "rbind") {
		options = append(options, "bind")
	} else {
		if old.Type == "tmpfs" {
			// The default is half of the memory's pages, rounded down. The kernel rounds size=50% up.
			options = append(options, fmt.Sprint("size=", int64(amount(m.Env.View(), "50%"))/page*page))
		}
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
