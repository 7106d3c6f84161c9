// Package disk holds the functions of block devices, their partitions and file systems: disk, partition and xfs.
// None overwrites what a device holds unless that is its stated purpose, or force is given.
package disk

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	questions := modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[usageCall]("disk.usage", "Maps mount points to their used and free space."),
		modules.Define[inodeUsageCall]("disk.inodeusage", "Maps mount points to their used and free inodes."),
		modules.Define[percentCall]("disk.percent", "Returns how full a mount point is, or all of them."),
		modules.Define[fsTypeCall]("disk.fstype", "Returns the type of a device's file system, or nothing."),
		modules.Define[blkidCall]("disk.blkid", "Maps devices to their UUID, LABEL, TYPE and other tags."),
		modules.Define[dumpCall]("disk.dump", "Returns a block device's sizes and settings."),
		modules.Define[listCall]("partition.list", "Describes a disk and its partitions."),
		modules.Define[existsCall]("partition.exists", "Tells whether a path is a block device."),
		modules.Define[disksCall]("partition.get_block_device", "Lists the disks."),
		modules.Define[xfsInfoCall]("xfs.info", "Describes an XFS file system."),
	})
	return slices.Concat(questions, []modules.Definition{
		modules.Define[formatCall]("disk.format", "Makes a file system."),
		modules.Define[wipeCall]("disk.wipe", "Erases the signatures on a device, and with them the way to its data."),
		modules.Define[resizeCall]("disk.resize2fs", "Grows an ext file system to the size of its device."),
		modules.Define[tuneCall]("disk.tune", "Changes a block device's settings, and returns them."),
		modules.Define[labelCall]("partition.mklabel", "Makes an empty partition table."),
		modules.Define[partCall]("partition.mkpart", "Makes a partition."),
		modules.Define[partCall]("partition.mkpartfs", "Another name for partition.mkpart. It makes no file system."),
		modules.Define[mkfsCall]("partition.mkfs", "Makes a file system on a partition."),
		modules.Define[removeCall]("partition.rm", "Removes a partition."),
		modules.Define[nameCall]("partition.name", "Names a partition."),
		modules.Define[setCall]("partition.set", "Turns a partition's flag on or off."),
		modules.Define[toggleCall]("partition.toggle", "Inverts a partition's flag."),
		modules.Define[probeCall]("partition.probe", "Makes the kernel read partition tables again."),
		modules.Define[xfsMakeCall]("xfs.mkfs", "Makes an XFS file system, and describes it."),
	})
}

type on struct {
	Device host.Path `salt:"device,required" doc:"The device, such as /dev/sdb."`
}

func run(ctx context.Context, h host.Host, argv ...string) (string, error) {
	change := command(argv...)
	change.Uninterruptible = true
	return tool.Run(ctx, h, change)
}

func succeeded(_ string, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

func asLines(output string, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.Strings(strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })), nil
}

// zip maps names to the texts in the same places.
func zip(names, texts []string) *value.Dict {
	fields := value.NewDict()
	for i := range min(len(names), len(texts)) {
		fields.With(names[i], value.Str(texts[i]))
	}
	return fields
}
