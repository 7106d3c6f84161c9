package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

const units = "s B kB KiB MB MiB GB GiB TB TiB % cyl chs compact"

// oneOf keeps a word from being taken for another command, as parted joins its arguments.
func oneOf(argument, word, allowed string) error {
	if !slices.Contains(strings.Fields(allowed), word) {
		return fmt.Errorf("%s is one of %s, not %q", argument, strings.ReplaceAll(allowed, " ", ", "), word)
	}
	return nil
}

func (o on) parted(words ...string) []string {
	return append([]string{"parted", "--machine", "--script", "--", string(o.Device)}, words...)
}

// change is an effect that no simulation foresees, since device files come and go with it.
func (o on) change(ctx context.Context, h host.Host, words ...string) (value.Value, error) {
	return asLines(run(ctx, h, o.parted(words...)...))
}

type listCall struct {
	on
	Unit string `salt:"unit" doc:"The unit of the figures, such as s, MB or GiB."`
}

func (c listCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	words := []string{"print"}
	if c.Unit != "" {
		if err := oneOf("unit", c.Unit, units); err != nil {
			return nil, err
		}
		words = []string{"unit", c.Unit, "print"}
	}
	table, err := ask(ctx, h, c.parted(words...)...)
	if err != nil && !tool.Said(err, "unrecognised disk label") {
		return nil, err
	}
	return parseTable(table, c.Unit), nil
}

// parseTable reads a line with the unit, one for the disk, and one for each partition.
func parseTable(table, unit string) *value.Dict {
	disk := []string{
		"disk", "size", "interface", "logical sector", "physical sector", "partition table", "model", "disk flags",
	}
	columns := []string{"number", "start", "end", "size", "file system", "name", "flags"}
	if unit == "chs" {
		columns = slices.Delete(columns, 3, 4)
	}
	info := value.NewDict()
	partitions := value.NewDict()
	for line := range strings.Lines(table) {
		line = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSpace(line), ";"), `\:`, "\x00")
		cells := strings.Split(line, ":")
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(cell, "\x00", ":")
		}
		switch {
		case len(cells) == 1:
		case info.Len() == 0:
			info = zip(disk, cells)
		default:
			partitions.With(cells[0], zip(columns, cells))
		}
	}
	return value.NewDict().With("info", info).With("partitions", partitions)
}

type labelCall struct {
	on
	Type  string `salt:"label_type,required" doc:"The kind of table, such as gpt or msdos."`
	Force bool   `salt:"force" doc:"Destroy the partitions or the file system that the disk has. Salt has no such argument, and always does."`
}

func (c labelCall) Validate() error {
	return oneOf("label_type", c.Type, "aix amiga bsd dvh gpt loop mac msdos pc98 sun")
}

func (c labelCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	device, err := Find(ctx, env.On(h), c.Device)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(device.Holds, isTable) {
		table, err := ask(ctx, h, c.parted("print")...)
		if err != nil && !c.Force {
			return nil, err
		}
		if !value.Truth(parseTable(table, "").Field("partitions")) {
			device.Holds = slices.DeleteFunc(slices.Clone(device.Holds), isTable)
		}
	}
	if err := device.CheckBlank(c.Force); err != nil {
		return nil, err
	}
	return asLines(device.Becomes(ctx, h, command(c.parted("mklabel", c.Type)...), strings.TrimPrefix(c.Type, "ms")))
}

type partCall struct {
	on
	Type   string `salt:"part_type,required" doc:"primary, logical or extended."`
	FSType string `salt:"fs_type" doc:"The file system that the partition is meant for. None is made."`
	Start  string `salt:"start,required" doc:"Where it starts, such as 1MiB or 0%."`
	End    string `salt:"end,required" doc:"Where it ends."`
}

func (c partCall) Validate() error {
	const fsTypes = "btrfs ext2 ext3 ext4 fat fat16 fat32 linux-swap reiserfs hfs hfs+ hfsx NTFS ntfs ufs xfs"
	faults := []error{oneOf("part_type", c.Type, "primary logical extended")}
	if c.FSType != "" {
		faults = append(faults, oneOf("fs_type", c.FSType, fsTypes))
	}
	for _, boundary := range []string{c.Start, c.End} {
		unit := strings.TrimLeft(strings.TrimPrefix(boundary, "-"), "0123456789.")
		if unit == strings.TrimPrefix(boundary, "-") || unit != "" && oneOf("", unit, units) != nil {
			faults = append(faults, fmt.Errorf("%q is not a place on a disk, such as 100MB or 50%%", boundary))
		}
	}
	return errors.Join(faults...)
}

func (c partCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	words := slices.Concat([]string{"mkpart", c.Type}, strings.Fields(c.FSType), []string{c.Start, c.End})
	return c.change(ctx, h, words...)
}

type mkfsCall struct {
	on
	Type  FSType `salt:"fs_type,required" doc:"The type of file system."`
	Force bool   `salt:"force" doc:"Destroy what the partition holds. Salt has no such argument."`
}

func (c mkfsCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return asLines(Format{Type: c.Type, Force: c.Force, Discard: true}.run(ctx, env, h, c.Device))
}

type numbered struct {
	on
	Number int `salt:"minor|partition,required" doc:"The partition's number."`
}

func (n numbered) do(ctx context.Context, h host.Host, verb string, words ...string) (value.Value, error) {
	return n.change(ctx, h, append([]string{verb, strconv.Itoa(n.Number)}, words...)...)
}

type removeCall struct{ numbered }

func (c removeCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.do(ctx, h, "rm")
}

type nameCall struct {
	numbered
	Name string `salt:"name,required" doc:"Its name."`
}

func (c nameCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if strings.ContainsAny(c.Name, "'\"\\\n") {
		return nil, errors.New("parted takes no quotes, backslashes or line breaks in a name")
	}
	return c.do(ctx, h, "name", "'"+c.Name+"'")
}

type toggleCall struct {
	numbered
	Flag string `salt:"flag,required" doc:"The flag, such as boot, esp or lvm."`
}

func (c toggleCall) Validate() error {
	return oneOf("flag", c.Flag, "boot root swap hidden raid lvm lba hp-service palo prep msftres bios_grub atvrecv diag "+
		"legacy_boot msftdata irst esp bls_boot linux-home no_automount")
}

func (c toggleCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.do(ctx, h, "toggle", c.Flag)
}

type setCall struct {
	toggleCall
	On bool `salt:"state,required" doc:"on or off."`
}

func (c setCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.do(ctx, h, "set", c.Flag, map[bool]string{true: "on", false: "off"}[c.On])
}

type probeCall struct {
	Devices []host.Path `salt:"devices,rest" doc:"The disks. By default, all."`
	Device  host.Path   `salt:"device" doc:"One disk, as formulas name it."`
}

func (c probeCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	argv := []string{"partprobe"}
	for _, device := range append(c.Devices, c.Device) {
		if device != "" {
			argv = append(argv, string(device))
		}
	}
	return asLines(run(ctx, h, argv...))
}

type existsCall struct {
	Device string `salt:"device" doc:"The path."`
}

func (c existsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := h.Resolve(host.Path("/").Join(c.Device))
	info, _ := h.Stat(path)
	known := sysconf.Exists(h, host.Path("/sys/class/block").Join(path.Base()))
	return value.Bool(err == nil && info.Kind == host.Special && known), nil
}

type disksCall struct{}

// It leaves out RAM disks, loop devices and optical drives, by their major numbers.
func (disksCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return asLines(ask(ctx, h, "lsblk", "--noheadings", "--nodeps", "--list", "--output=KNAME", "--exclude=1,7,11"))
}
