package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// FSType is a type of file system, as mkfs spells it.
type FSType string

func (t *FSType) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	*t = FSType(strings.ToLower(text))
	if *t == "" || strings.Trim(string(*t), "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return errors.New("expected a type of file system, such as ext4")
	}
	return err
}

// Signature is the name under which a device shows the type.
func (t FSType) Signature() string {
	switch t {
	case "fat", "fat16", "fat32", "msdos":
		return "vfat"
	case "linux-swap":
		return "swap"
	}
	return string(t)
}

func (t FSType) program() string {
	if t.Signature() == "swap" {
		return "mkswap"
	}
	return "mkfs." + t.Signature()
}

// Format is a file system to make.
type Format struct {
	Type      FSType `salt:"fs_type" default:"ext4" doc:"The type of file system, or swap."`
	InodeSize *int   `salt:"inode_size" doc:"xfs: the size of an inode. ext: the bytes of space for each inode, as in Salt."`
	LazyInit  *bool  `salt:"lazy_itable_init" doc:"ext: leave the inode tables for the kernel to fill in."`
	FAT       int    `salt:"fat" doc:"fat: the width of its table, which is 12, 16 or 32."`
	Force     bool   `salt:"force" doc:"Destroy another file system, a partition table or whatever else the device holds."`
	Discard   bool   `salt:"discard" default:"true" doc:"ext and xfs: set to false to keep mkfs from discarding the blocks."`
}

func (f Format) Validate() error {
	if !slices.Contains([]int{0, 12, 16, 32}, f.FAT) {
		return errors.New("fat is 12, 16 or 32")
	}
	return nil
}

// Check returns what would keep the device from being formatted.
func (f Format) Check(view host.View, device Found) error {
	if err := device.CheckBlank(f.Force); err != nil {
		return err
	}
	if _, found := host.Which(view, f.Type.program()); !found && !view.RunMode().IsOffline() {
		return host.Missing("cannot make %s: the program %s is not installed", f.Type, f.Type.program())
	}
	return nil
}

// Make formats the device, and returns what mkfs said.
func (f Format) Make(ctx context.Context, h host.Host, device Found) (string, error) {
	argv := slices.Concat([]string{f.Type.program()}, f.options(), []string{string(device.Path)})
	return device.Becomes(ctx, h, command(argv...), f.Type.Signature())
}

func (f Format) options() (words []string) {
	option := func(wanted bool, more ...string) {
		if wanted {
			words = append(words, more...)
		}
	}
	inodes := ""
	if f.InodeSize != nil {
		inodes = strconv.Itoa(*f.InodeSize)
	}
	switch f.Type.Signature() {
	case "ext2", "ext3", "ext4":
		option(f.Force, "-F")
		option(inodes != "", "-i", inodes)
		extended := f.extended()
		option(extended != "", "-E", extended)
	case "xfs":
		option(f.Force, "-f")
		option(inodes != "", "-i", "size="+inodes)
		option(!f.Discard, "-K")
	case "btrfs", "f2fs", "swap":
		option(f.Force, "-f")
	case "vfat":
		option(f.FAT != 0, "-F", strconv.Itoa(f.FAT))
		option(f.Type == "fat16" || f.Type == "fat32", "-F", strings.TrimPrefix(string(f.Type), "fat"))
	}
	return words
}

// extended joins the options of -E, of which mke2fs heeds only the last.
func (f Format) extended() string {
	var options []string
	if f.LazyInit != nil {
		options = append(options, fmt.Sprint("lazy_itable_init=", map[bool]int{true: 1}[*f.LazyInit]))
	}
	if !f.Discard {
		options = append(options, "nodiscard")
	}
	return strings.Join(options, ",")
}

func (f Format) run(ctx context.Context, env *minion.Env, h host.Host, name host.Path) (string, error) {
	device, err := Find(ctx, env.On(h), name)
	if err != nil {
		return "", err
	}
	if err := f.Check(h, device); err != nil {
		return "", err
	}
	return f.Make(ctx, h, device)
}

type formatCall struct {
	on
	Format
}

func (c formatCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return succeeded(c.run(ctx, env, h, c.Device))
}

type wipeCall struct{ on }

func (c wipeCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	device, err := Find(ctx, env.On(h), c.Device)
	if err != nil {
		return nil, err
	}
	wipe := command("wipefs", "--all", string(device.Path))
	if info, _ := h.Stat(device.Path); info.Kind == host.File { // or its partition table would stay
		wipe.Argv = append(wipe.Argv, "--force")
	}
	return succeeded(device.Becomes(ctx, h, wipe))
}

type resizeCall struct{ on }

func (c resizeCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return succeeded(run(ctx, h, "resize2fs", string(c.Device)))
}
