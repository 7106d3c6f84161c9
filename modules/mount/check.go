package mount

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/modules/cmd"
	"gosalt/modules/kit/sysconf"
)

// diskTypes are the usual file systems that lie on a device, and otherTypes the usual ones that do not.
const (
	diskTypes  = "auto ext2 ext3 ext4 xfs btrfs f2fs jfs vfat msdos exfat ntfs ntfs3 hfsplus iso9660 udf squashfs erofs ocfs2 gfs2"
	otherTypes = "nfs nfs4 nfsd rpc_pipefs cifs smb3 ceph 9p virtiofs vboxsf fuse overlay binfmt_misc configfs efivarfs zfs"
)

func isAmong(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// Check returns what is sure to keep an entry from being mounted, so that nothing is unmounted in vain.
func (m Mounter) Check(ctx context.Context, e Entry) error {
	view := m.Env.View()
	if m.User != "" {
		if _, err := view.User(m.User); err != nil {
			return err
		}
	}
	if !sysconf.HasKernel(view) {
		return nil
	}
	if e.Options.Binds() {
		return checkDevice(ctx, view, e)
	}
	if info, err := view.Stat(m.Point); err == nil && info.Kind != host.Dir {
		return fmt.Errorf("the mount point %s is not a directory", m.Point)
	}
	if isAmong(diskTypes, e.GuessedType()) {
		return checkDevice(ctx, view, e)
	}
	return checkType(view, e.GuessedType())
}

func checkDevice(ctx context.Context, view host.View, e Entry) error {
	if slices.Contains(e.Options, "nofail") {
		return nil // mount then lets a missing device pass
	}
	device, err := Locate(ctx, view, e.Device)
	if err != nil {
		return err
	}
	if !sysconf.Exists(view, host.Path("/").Join(device)) {
		return host.Missing("the device %s does not exist", e.Device)
	}
	return nil
}

// checkType looks for a type in the kernel, among mount's helpers, and among the kernel's modules.
func checkType(view host.View, fstype string) error {
	base, _, _ := strings.Cut(fstype, ".")
	if base == "" || isAmong(otherTypes, base) || hasNoDevice(base) || strings.Contains(fstype, ",") || cmd.Which(view, "mount."+base) != "" {
		return nil
	}
	// A list that cannot be read names no type.
	running, _ := host.ReadFile(view, "/proc/filesystems")
	aliases, _ := host.ReadFile(view, host.Path("/lib/modules").Join(view.System().Release).Join("modules.alias"))
	if isAmong(string(running), base) || strings.Contains(string(aliases), "alias fs-"+base+" ") {
		return nil
	}
	return host.Missing("the type of file system %s is unknown to the kernel and to mount", fstype)
}

// tmpfsKeys are the options of tmpfs(5), and those of mount(8) that hold for every type.
const tmpfsKeys = "size nr_blocks nr_inodes mode uid gid huge mpol inode32 inode64 noswap casefold strict_encoding seclabel " +
	"quota usrquota grpquota usrquota_block_hardlimit usrquota_inode_hardlimit grpquota_block_hardlimit grpquota_inode_hardlimit " +
	"ro rw sync async dirsync silent loud context fscontext defcontext rootcontext helper uhelper source " +
	"atime diratime relatime strictatime lazytime dev exec suid iversion mand symfollow user users owner group auto"

// checkTmpfs stands in for the kernel. Each other type has options of its own, which only a real run can judge.
func checkTmpfs(e Entry) error {
	if e.Type != "tmpfs" || e.Options.Binds() {
		return nil
	}
	for _, option := range e.Options.public() {
		key, text, _ := strings.Cut(option, "=")
		form := ""
		switch {
		case key == "size":
			form = `^(0x[0-9a-f]+|\d+)[kmgtpe]?%?$`
		case key == "nr_blocks", key == "nr_inodes":
			form = `^(0x[0-9a-f]+|\d+)[kmgtpe]?$`
		case key == "mode":
			form = `^[0-7]+$`
		case !isAmong(tmpfsKeys, key) && !isAmong(tmpfsKeys, strings.TrimPrefix(key, "no")) && !isForMount(key):
			return diag.Errorf(diag.Pos{}, "tmpfs has no option %s", key).Suggest(key, strings.FieldsSeq(tmpfsKeys))
		}
		if !regexp.MustCompile(form).MatchString(strings.ToLower(text)) {
			return fmt.Errorf("the option %s of tmpfs cannot be %q", key, text)
		}
	}
	return nil
}
