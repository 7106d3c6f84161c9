package mount

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

// Comparison holds the arguments that say how wanted options show in the kernel's table.
type Comparison struct {
	Invisible     Options     `salt:"extra_mount_invisible_options" doc:"Options that the kernel does not show, and that cause no remount."`
	Hidden        Options     `salt:"hidden_opts" doc:"More of those."`
	InvisibleKeys Options     `salt:"extra_mount_invisible_keys" doc:"Likewise, the keys of options that are written key=value."`
	IgnoredKeys   *value.Dict `salt:"extra_mount_ignore_fs_keys" doc:"Maps types of file system to such keys."`
	Translations  *value.Dict `salt:"extra_mount_translate_options" doc:"Maps options to the way that the kernel shows them."`
}

// isForMount is true of the keys that mount reads, and does not hand to the kernel as they are.
func isForMount(key string) bool {
	switch key {
	case "defaults", "auto", "noauto", "nofail", "_netdev", "user", "users", "nouser", "owner", "group", "comment", "bind", "rbind",
		"loop", "offset", "sizelimit", "remount", "nobootwait",
		"shared", "rshared", "private", "rprivate", "slave", "rslave", "unbindable", "runbindable":
		return true
	}
	return strings.HasPrefix(key, "x-") || strings.HasPrefix(key, "X-")
}

// neverShown is true of the keys that only mount and its helpers read, or that a remount cannot change.
func neverShown(fstype, key string) bool {
	switch key {
	case "bg", "fg", "retry", "actimeo", "intr", "nointr", "soft", "port", "credentials", "cred", "secretfile", "delay_connect",
		"direct-io-mode", "reconnect", "nonempty", "transform_symlinks", "backup-volfile-servers":
		return true
	case "mode", "uid", "gid":
		return fstype == "tmpfs"
	case "size":
		return fstype == "ramfs"
	case "acl", "user_xattr", "barrier":
		return strings.HasPrefix(fstype, "ext")
	}
	return isForMount(key)
}

func (c Comparison) ignores(fstype, option string) bool {
	key, _, _ := strings.Cut(option, "=")
	var keys Options
	if c.IgnoredKeys != nil && c.IgnoredKeys.Field(fstype) != nil {
		_ = args.Decode(&keys, c.IgnoredKeys.Field(fstype)) // What is no list of keys ignores none.
	}
	return neverShown(fstype, key) || slices.Contains(slices.Concat(c.InvisibleKeys, keys), key) ||
		slices.Contains(slices.Concat(c.Invisible, c.Hidden), option)
}

// Differing returns the options that take a remount: those that are wanted and not in force, and those of
// the former entry in fstab that are in force and no longer wanted.
func (c Comparison) Differing(view host.View, m *Mount, wanted Entry, former Options) (differing Options) {
	for _, option := range wanted.Options.public() {
		if !c.ignores(wanted.Type, option) && !m.has(view, c.translate(option)) {
			differing = append(differing, option)
		}
	}
	for _, option := range former {
		// Only the mount's own flags return to their defaults when a remount leaves them out.
		if option != "rw" && option != "relatime" && slices.Contains(m.Options, option) && !slices.Contains(wanted.Options, option) && !c.ignores(wanted.Type, option) {
			differing = append(differing, option)
		}
	}
	slices.Sort(differing)
	return differing
}

func (c Comparison) translate(option string) string {
	switch {
	case c.Translations != nil && c.Translations.Field(option) != nil:
		return value.Text(c.Translations.Field(option))
	case option == "tcp", option == "udp":
		return "proto=" + option
	}
	return strings.Replace(option, "nfsvers=", "vers=", 1)
}

// has reports whether an option is in force. The kernel shows no flag that is the default.
func (m *Mount) has(view host.View, option string) bool {
	shown := slices.Concat(m.Options, m.SuperOptions)
	switch option {
	case "rw":
		return !slices.Contains(shown, "ro")
	case "exec", "suid", "dev", "atime", "diratime", "symfollow":
		return !slices.Contains(shown, "no"+option)
	case "async":
		return !slices.Contains(shown, "sync")
	case "strictatime":
		return !slices.Contains(shown, "relatime") && !slices.Contains(shown, "noatime")
	}
	key, wanted, _ := strings.Cut(option, "=")
	if key == "umask" && m.has(view, "fmask="+wanted) && m.has(view, "dmask="+wanted) {
		return true // FAT shows only the two masks that this one sets
	}
	return slices.ContainsFunc(shown, func(other string) bool {
		current, ok := strings.CutPrefix(other, key+"=")
		return other == option || ok && sameValue(view, key, wanted, current)
	})
}

const page = 4096

func sameValue(view host.View, key, wanted, current string) bool {
	switch key {
	case "nr_inodes":
		return amount(view, wanted) == amount(view, current)
	case "size":
		// The kernel rounds a size up to whole pages.
		return math.Ceil(amount(view, wanted)/page) == math.Ceil(amount(view, current)/page)
	case "uid":
		attrs, err := file.Ownership{User: wanted}.Attrs(view)
		return err == nil && attrs.UID != nil && strconv.Itoa(*attrs.UID) == current
	case "gid":
		attrs, err := file.Ownership{Group: wanted}.Attrs(view)
		return err == nil && attrs.GID != nil && strconv.Itoa(*attrs.GID) == current
	case "vers":
		return strings.HasPrefix(current, wanted+".")
	case "compress", "compress-force":
		// Btrfs adds the default level.
		return strings.HasPrefix(current, wanted+":")
	case "subvol":
		return strings.Trim(wanted, "/") == strings.Trim(current, "/")
	}
	return strings.TrimLeft(wanted, "0") == strings.TrimLeft(current, "0")
}

// amount reads a number with k, m, g or t, or a percentage of the memory. What is neither is NaN.
func amount(view host.View, text string) float64 {
	digits := strings.TrimRight(text, "kmgtKMGT%")
	number, err := strconv.ParseFloat(digits, 64)
	unit := strings.ToLower(text[len(digits):])
	switch {
	case err != nil:
		return math.NaN()
	case unit == "":
		return number
	case unit == "%":
		memory, _ := host.ReadFile(view, "/proc/meminfo")
		kilobytes, _ := sysconf.CutWord(strings.TrimPrefix(string(memory), "MemTotal:"))
		return amount(view, kilobytes+"k") * number / 100
	}
	return math.Ldexp(number, 10*(strings.Index("kmgt", unit)+1))
}
